import { createRoot } from "react-dom/client";
import Cart from "./Cart";
import "./cart.css";

createRoot(document.getElementById("root")).render(<Cart />);
