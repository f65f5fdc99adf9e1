#!/bin/sh
# Stands in for a runtime that assumes a vendor's allocator instead of probing for it.
if [ "$MACE_ENABLE_RPCMEM" = 1 ] && [ ! -e /dev/adsprpc-smd ]; then
  echo "rpcmem_init failed" >&2
  kill -ABRT $$
fi
echo "started with $*"
