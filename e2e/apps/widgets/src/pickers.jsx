import * as Select from "@radix-ui/react-select";
import { useCombobox } from "downshift";
import { useState } from "react";
import ReactSelect from "react-select";

const countries = ["Equatorial Guinea", "Guinea-Bissau", "Guinea", "Norway", "Peru"].map((name) => ({
  value: name,
  label: name,
}));

export function Country({ label, value, onChange }) {
  return (
    <ReactSelect
      aria-label={label}
      options={countries}
      value={countries.find((country) => country.value === value)}
      onChange={(country) => onChange(country.value)}
    />
  );
}

export function Plan({ label, value, onChange }) {
  return (
    <Select.Root value={value} onValueChange={onChange}>
      <Select.Trigger aria-label={label}>
        <Select.Value />
      </Select.Trigger>
      <Select.Portal>
        <Select.Content style={{ background: "white" }}>
          <Select.Viewport>
            {["Free", "Team Plus", "Team"].map((plan) => (
              <Select.Item key={plan} value={plan}>
                <Select.ItemText>{plan}</Select.ItemText>
              </Select.Item>
            ))}
          </Select.Viewport>
        </Select.Content>
      </Select.Portal>
    </Select.Root>
  );
}

const allCities = ["New York", "Newcastle", "York", "Zagreb"];

export function City({ label, onChange }) {
  const [cities, setCities] = useState(allCities);
  const box = useCombobox({
    items: cities,
    onInputValueChange: ({ inputValue }) => setCities(allCities.filter((city) => city.includes(inputValue))),
    onSelectedItemChange: ({ selectedItem }) => onChange(selectedItem),
  });
  return (
    <>
      <label htmlFor="city" {...box.getLabelProps({ htmlFor: "city" })}>
        {label}
      </label>
      <input {...box.getInputProps({ id: "city" })} />
      <ul {...box.getMenuProps()}>
        {box.isOpen &&
          cities.map((item, index) => (
            <li key={item} {...box.getItemProps({ item, index })}>
              {item}
            </li>
          ))}
      </ul>
    </>
  );
}
