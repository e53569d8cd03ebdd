import { useState } from "react";

interface Checkout {
  order: { id: string };
}

export function Cart() {
  const [order, setOrder] = useState<string>();

  async function buy() {
    const response = await fetch("/api/checkout", { method: "POST" });
    const data: Checkout = await response.json();
    setOrder(data.order.id);
  }

  return (
    <button type="button" onClick={buy}>
      {order ?? "Buy"}
    </button>
  );
}
