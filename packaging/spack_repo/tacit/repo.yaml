repo:
  namespace: tacit
  api: v2.0
