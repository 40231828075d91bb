#version 450
layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer In { int a; int b; int c; int d; int e; } i;
layout(binding = 1) buffer Out { int afterIf; int inLoop; int afterLoop; int inCase; int fallen; int afterReturn; int shared_; } o;
layout(binding = 2, r32i) uniform iimage2D source;
layout(binding = 3, r32i) uniform iimage2D target;
shared int slots[4];

void main() {
  //= o.shared_ depends on gl_LocalInvocationIndex, i.e
  slots[gl_LocalInvocationIndex] = i.e;
  barrier();
  o.shared_ = slots[0];

  //= target depends on i.d, source, target
  imageStore(target, ivec2(i.d), imageLoad(source, ivec2(0)));

  //= o.afterIf depends on nothing
  int unread = 0;
  if (i.a > 0) unread = i.b;
  o.afterIf = 1;

  //= o.inLoop depends on i.a, i.b, i.c, o.inLoop
  //= o.afterLoop depends on i.a, i.c
  int n = 0;
  for (; n < i.a; n++) {
    if (n == i.c) break;
    if (n == i.b) continue;
    o.inLoop = 1;
  }
  o.afterLoop = n;

  //= o.inCase depends on i.a, o.inCase
  //= o.fallen depends on i.a, i.d, o.fallen
  switch (i.a) {
    case 0: if (i.d > 0) break;
    case 1: o.fallen = 1; break;
    case 2: o.inCase = 1; break;
  }

  //= o.afterReturn depends on i.e, o.afterReturn
  if (i.e > 2) {
    if (i.b > 0) return;
    return;
  }
  o.afterReturn = 1;

  //= i.c affects o.inLoop, o.afterLoop
  //= source affects target
}
