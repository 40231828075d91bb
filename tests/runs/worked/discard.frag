#version 450
// A discarded fragment has no outputs, and keeps what it stored before.
// options: {"inputs": {"alpha": 0.25, "Log.before": 0, "Log.after": 0}}
// discards
// gives binding 0.0: [1, 0]
layout(location = 0) in float alpha;
layout(location = 0) out vec4 colour;
layout(binding = 0) buffer Log { uint before, after; };

void main() {
  colour = vec4(alpha);
  before += 1u;
  if (alpha < 0.5) discard;
  after = 1u;
}
