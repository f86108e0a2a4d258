[
  (task) (step) (test) (mock) (pre) (post)
  (extras) (provides) (needs) (forbids) (allow) (deny) (parallel) (fallback) (retry)
  (interface) (effect) (protocol) (struct) (sealed_type) (function)
  (match) (record) (list) (arguments)
] @fold

(import)+ @fold
