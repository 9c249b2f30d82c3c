// Run from the repository's root by lint.sh. Undefined names are left to the type checker.
import js from "@eslint/js";

const MARKUP_SINKS = /^(innerHTML|outerHTML|insertAdjacentHTML|setHTMLUnsafe|srcdoc|write)$/;

export default [
  js.configs.recommended,
  {
    rules: {
      "no-undef": "off",
      eqeqeq: ["error", "smart"],
      "no-eval": "error",
      "no-new-func": "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      "max-lines": ["error", 350],
      "max-lines-per-function": ["error", 80],
    },
  },
  {
    files: ["report/web/**", "server/web/**"],
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector: `MemberExpression[property.name=${MARKUP_SINKS}]`,
          message: "Names from profiles must stay text: build elements with dom.js.",
        },
        {
          selector: [
            "ImportDefaultSpecifier",
            "ImportNamespaceSpecifier",
            "ImportExpression",
            "ExportDefaultDeclaration",
            "ExportAllDeclaration",
            "ExportSpecifier",
            "ExportNamedDeclaration > VariableDeclaration[kind=let]",
          ].join(),
          message: "report/web/Pages.cmake only joins named imports and exported declarations.",
        },
      ],
    },
  },
];
