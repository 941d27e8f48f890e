description: GB200 racks, whose NVLink spans nodes.
base: blackwell
criteria: {accelerator: gb200}
components:
  nvidia-dra-driver-gpu:
    values:
      resources:
        computeDomains: {enabled: true}
