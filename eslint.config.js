import js from "@eslint/js";
import globals from "globals";

const markup = "Build nodes with src/dom.js, so that input stays text.";
const storage = "The page stores nothing.";

export default [
  { ignores: ["core-wasm", "web-verifier/core", "target", "fixtures"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error" } },
  {
    files: ["web-verifier/src/**/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-restricted-syntax": [
        "error",
        { selector: "Identifier[name=/^(innerHTML|outerHTML|insertAdjacentHTML)$/]", message: markup },
        { selector: "Identifier[name=/^(localStorage|sessionStorage|indexedDB|cookie)$/]", message: storage },
      ],
    },
  },
  {
    files: ["web-verifier/worker/*.js"],
    languageOptions: { sourceType: "script", globals: { ...globals.worker, wasm_bindgen: "readonly" } },
  },
  { ignores: ["web-verifier/**"], languageOptions: { globals: globals.node } },
  // Some of their functions run in the page.
  { files: ["tests/browser/*.js"], languageOptions: { globals: globals.browser } },
];
