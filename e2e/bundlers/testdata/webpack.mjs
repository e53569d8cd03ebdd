// Usage: node webpack.mjs MODE DEVTOOL
import webpack from "webpack";

const [mode, devtool] = process.argv.slice(2);
webpack({ mode, devtool, entry: "./src/total.js" }, (error, stats) => {
  if (error || stats.hasErrors()) throw error ?? new Error(stats.toString());
});
