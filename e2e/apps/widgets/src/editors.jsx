import { EditorContent, useEditor } from "@tiptap/react";
import StarterKit from "@tiptap/starter-kit";
import CodeMirror, { EditorView } from "@uiw/react-codemirror";
import { useMemo } from "react";

export function Notes({ label, value, onChange }) {
  const editor = useEditor({
    extensions: [StarterKit],
    content: value,
    editorProps: { attributes: { "aria-label": label } },
    onUpdate: (update) => onChange(update.editor.getText({ blockSeparator: "\n" })),
  });
  return <EditorContent editor={editor} />;
}

export function Code({ label, value, onChange }) {
  const extensions = useMemo(() => [EditorView.contentAttributes.of({ "aria-label": label })], [label]);
  return <CodeMirror value={value} extensions={extensions} onChange={onChange} />;
}
