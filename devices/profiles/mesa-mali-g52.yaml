description: compile only, with Mesa's compiler for the Mali-G52
sources:
  - clinfo on Mesa 26.1.6's own driver, run over its drm-shim, with no board
like: mali-g52
compiler: {tool: mesa, target: mali-g52}
platform: rusticl
