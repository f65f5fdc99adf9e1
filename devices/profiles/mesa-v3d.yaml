description: compile only, with Mesa's compiler for the Raspberry Pi 4's V3D
sources:
  - clinfo on Mesa 26.1.6's own driver, run over its drm-shim, with no board
like: videocore6
compiler: {tool: mesa, target: v3d}
register_steps: []  # The compiler gives each kernel's own limit.
