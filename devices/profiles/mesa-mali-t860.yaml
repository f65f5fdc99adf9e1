description: compile only, with Mesa's compiler for the Mali-T860
sources:
  - clinfo on Mesa 25.0.7's own driver, run over its drm-shim, with no board
like: mali-t860
compiler: {tool: mesa, target: mali-t860}
platform: rusticl
