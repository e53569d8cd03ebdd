import { editor, languages } from "monaco-editor/editor/editor.api.js";
import { useEffect, useRef } from "react";

self.MonacoEnvironment = { getWorker: () => new Worker("data:text/javascript,") };
languages.register({ id: "braces" });
languages.setLanguageConfiguration("braces", {
  brackets: [
    ["{", "}"],
    ["(", ")"],
  ],
});

export default function Monaco({ label, value, onChange }) {
  const box = useRef(null);
  const first = useRef({ label, value, onChange });
  useEffect(() => {
    const { label, value, onChange } = first.current;
    const editContext = !location.search.includes("textarea");
    const code = editor.create(box.current, { value, language: "braces", ariaLabel: label, editContext });
    code.onDidChangeModelContent(() => onChange(code.getValue()));
    return () => code.dispose();
  }, []);
  return <div ref={box} style={{ height: 150 }} />;
}
