import { dirname } from "node:path";

// The root must hold node_modules.
const root = dirname(import.meta.dirname);

export default { turbopack: { root }, outputFileTracingRoot: root, agentRules: false };
