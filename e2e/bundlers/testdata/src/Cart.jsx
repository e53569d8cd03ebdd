"use client";
import { useEffect, useState } from "react";

export default function Cart() {
  const [order, setOrder] = useState("Starting");
  useEffect(() => setOrder("Ready"), []);

  async function buy() {
    const data = await Promise.resolve(JSON.parse("{}"));
    setOrder(data.order.id);
  }

  function refund() {
    try {
      JSON.parse("{broken");
    } catch (error) {
      console.error("Refund failed:", error);
    }
  }

  return (
    <main>
      <h1>First edition</h1>
      <p className="order">{order}</p>
      <button id="buy" onClick={buy}>Buy</button>
      <button id="refund" onClick={refund}>Refund</button>
    </main>
  );
}
