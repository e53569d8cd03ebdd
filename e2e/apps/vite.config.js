import react from "@vitejs/plugin-react";

export default {
  plugins: [react()],
  cacheDir: ".vite",
  server: {
    host: "127.0.0.1",
    strictPort: true,
    proxy: { "/tell": process.env.BACKEND, "/api": process.env.BACKEND },
  },
};
