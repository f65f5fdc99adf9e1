description: compile only, with Mesa's compiler for the Mali-G610
sources:
  - clinfo on Mesa 26.1.6's own driver, run over its drm-shim, with no board
like: mali-g610
compiler: {tool: mesa, target: mali-g610}
platform: rusticl
