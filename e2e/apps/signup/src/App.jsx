import { useState } from "react";
import { Cart } from "./Cart.tsx";

export function App() {
  const [joining, setJoining] = useState(false);
  const [account, setAccount] = useState({ email: "", password: "" });
  const [member, setMember] = useState(null);

  const field = (name) => ({
    value: account[name],
    onChange: (event) => setAccount({ ...account, [name]: event.target.value }),
  });

  async function join(event) {
    event.preventDefault();
    await fetch("/tell", { method: "POST", body: JSON.stringify(account) });
    setMember(account.email);
  }

  if (member) return <h1>Welcome, {member}</h1>;
  if (joining) {
    return (
      <form onSubmit={join}>
        <label>
          Email <input type="email" required {...field("email")} />
        </label>
        <label>
          Password <input type="password" required {...field("password")} />
        </label>
        <button type="submit">Create account</button>
      </form>
    );
  }
  return (
    <main>
      <h1>Groceries, weekly</h1>
      <button type="button" onClick={() => setJoining(true)}>
        Sign up
      </button>
      <Cart />
    </main>
  );
}
