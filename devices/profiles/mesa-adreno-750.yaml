description: compile only, with Mesa's compiler for the Adreno 750
sources:
  - clinfo on Mesa 26.1.6's own driver, run over its drm-shim, with no board
like: adreno-750
compiler: {tool: mesa, target: adreno-750}
platform: rusticl
register_steps: []
