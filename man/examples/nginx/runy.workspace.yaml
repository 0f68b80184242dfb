vars:
  replicas: [a, b, c]
