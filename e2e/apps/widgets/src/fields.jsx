import * as Slider from "@radix-ui/react-slider";
import DatePicker from "react-datepicker";
import { IMaskInput } from "react-imask";
import "react-datepicker/dist/react-datepicker.css";

export function Name({ label, value, onChange }) {
  return <input aria-label={label} value={value} onChange={(event) => onChange(event.target.value)} />;
}

export function Phone({ label, value, onChange }) {
  return <IMaskInput aria-label={label} mask="(000) 000-0000" lazy={false} unmask value={value} onAccept={onChange} />;
}

export function Delivery({ label, value, onChange }) {
  return (
    <>
      <label htmlFor="delivery">{label}</label>
      <DatePicker
        id="delivery"
        selected={value ? new Date(`${value}T00:00`) : null}
        onChange={(date) => onChange(date?.toLocaleDateString("sv") ?? "")}
      />
    </>
  );
}

export function Budget({ label, value, onChange }) {
  return (
    <Slider.Root
      max={1000}
      step={10}
      value={[value]}
      onValueChange={([next]) => onChange(next)}
      style={{ position: "relative", display: "flex", height: 20 }}
    >
      <Slider.Track style={{ flexGrow: 1, background: "silver" }} />
      <Slider.Thumb aria-label={label} style={{ display: "block", width: 20, height: 20, background: "navy" }} />
    </Slider.Root>
  );
}
