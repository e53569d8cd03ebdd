export { default } from "../src/Cart";
