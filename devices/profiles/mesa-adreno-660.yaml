description: compile only, with Mesa's compiler for the Adreno 660
sources:
  - clinfo on Mesa 26.1.6's own driver, run over its drm-shim, with no board
like: adreno-650
compiler: {tool: mesa, target: adreno-660}
platform: rusticl
register_steps: []
