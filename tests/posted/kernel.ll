target triple = "spir64"
define spir_kernel void @k() {
  %sum = add i32 1, 2
  ret void
}
