import { defineConfig } from "vite";

// One script and one style sheet, with the font inside it: the server adds the token to their two addresses.
export default defineConfig({
  logLevel: "warn",
  build: {
    outDir: "../dist/web",
    emptyOutDir: true,
    target: ["chrome123", "firefox131", "safari18.4"],
    assetsInlineLimit: () => true,
    modulePreload: false,
    reportCompressedSize: false,
    license: { fileName: "licenses.md" },
    rolldownOptions: { output: { entryFileNames: "app.js", assetFileNames: "app[extname]" } },
  },
});
