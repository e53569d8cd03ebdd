import { lazy, useEffect, useState } from "react";
import { Code, Notes } from "./editors.jsx";
import { Budget, Delivery, Name, Phone } from "./fields.jsx";
import { Customers, Priorities } from "./lists.jsx";
import { City, Country, Plan } from "./pickers.jsx";

const widgets = { Name, Phone, Delivery, Budget, Country, Plan, City, Notes, Code, Priorities, Customers };

// Monaco is large, so it loads only on request.
if (location.search.includes("monaco")) widgets.Script = lazy(() => import("./Monaco.jsx"));

const initial = {
  Name: "Nobody",
  Phone: "1112223333",
  Delivery: "2030-01-15",
  Budget: 20,
  Country: "Peru",
  Plan: "Free",
  City: "",
  Notes: "<p>Old <strong>notes</strong></p><p>More</p>",
  Code: "// old\nold();",
  Script: "// old\nold();",
  Priorities: ["Design", "Build", "Test", "Ship"],
  Customers: "",
};

// Each widget is controlled by this one state, which the specs ask the app to report.
export function App() {
  const [state, setState] = useState(initial);
  useEffect(() => {
    window.report = (name) => fetch("/tell", { method: "POST", body: String(state[name]) }).then(() => {});
  }, [state]);

  return Object.entries(widgets).map(([name, Widget]) => (
    <section key={name} style={{ margin: 40, width: 420 }}>
      <Widget label={name} value={state[name]} onChange={(value) => setState((old) => ({ ...old, [name]: value }))} />
    </section>
  ));
}
