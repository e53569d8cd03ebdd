import { DndContext, PointerSensor, useSensor, useSensors } from "@dnd-kit/core";
import { arrayMove, SortableContext, useSortable } from "@dnd-kit/sortable";
import { useVirtualizer } from "@tanstack/react-virtual";
import { useRef } from "react";

function Priority({ name }) {
  const { attributes, listeners, setNodeRef, transform, transition } = useSortable({ id: name });
  const style = { padding: 12, transition, transform: transform && `translateY(${transform.y}px)` };
  return (
    <div ref={setNodeRef} style={style} {...attributes} {...listeners}>
      {name}
    </div>
  );
}

export function Priorities({ value, onChange }) {
  const sensors = useSensors(useSensor(PointerSensor, { activationConstraint: { distance: 8 } }));
  const reorder = ({ active, over }) =>
    over && onChange(arrayMove(value, value.indexOf(active.id), value.indexOf(over.id)));
  return (
    <DndContext sensors={sensors} onDragEnd={reorder}>
      <SortableContext items={value}>
        {value.map((name) => (
          <Priority key={name} name={name} />
        ))}
      </SortableContext>
    </DndContext>
  );
}

export function Customers({ onChange }) {
  const scroller = useRef(null);
  const rows = useVirtualizer({ count: 10_000, getScrollElement: () => scroller.current, estimateSize: () => 30 });
  return (
    <div id="customers" ref={scroller} style={{ height: 150, overflow: "auto" }}>
      <div style={{ height: rows.getTotalSize(), position: "relative" }}>
        {rows.getVirtualItems().map(({ index, start }) => (
          <button
            key={index}
            type="button"
            style={{ position: "absolute", top: start }}
            onClick={() => onChange(index)}
          >
            Customer {index}
          </button>
        ))}
      </div>
    </div>
  );
}
