description: What B200 and GB200 share.
base: base
constraints: {kubernetes: ">= 1.32"}
components:
  gpu-operator:
    values:
      # The proprietary kernel modules do not support Blackwell.
      driver: {kernelModuleType: open}
