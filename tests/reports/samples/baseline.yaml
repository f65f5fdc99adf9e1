# kcheck's known failures. An update rewrites this file: it keeps an entry's note:, but no comments.
format: 1
drivers:
  "board":
    - "r13"
failures:
  - {device: "board", case: "cases/sum.yaml", test: "row-sum", knobs: {LAYOUT: "tiles", ROWS: 2}, cause: crash}
  - {device: "board", case: "cases/sum.yaml", test: "row-sum", knobs: {LAYOUT: "tiles", ROWS: 16}, cause: local-memory, note: "too big"}
  - {device: "cpu", case: "cases/sum.yaml", test: "tail", cause: wrong-result, flaky: true}
