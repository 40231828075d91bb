spirv.module Logical GLSL450 {
  spirv.func @main() "None" {
    spirv.Return
  }
}
