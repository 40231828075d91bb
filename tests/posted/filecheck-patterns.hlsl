// RUN: %dxc -T cs_6_0 -E main %s -spirv | FileCheck %s --check-prefixes=CHECK,OTHER
void main() {
// CHECK-LABEL: %bb_entry = OpLabel
// CHECK:      [[n:%[0-9]+]] = OpLoad %int %n
// CHECK-NEXT: [[c:%[0-9]+]] = OpSLessThan %bool
// CHECK-SAME:     [[n]] %int_0
// CHECK-NOT:  OpKill
// CHECK-NEXT: OpSelectionMerge [[end:%\w+]]
// CHECK-NEXT: OpBranchConditional [[c]] [[then:%\w+]] [[end]]
  if (n < 0) {
// CHECK: [[then]] = OpLabel
// CHECK: {{%[0-9]+}} = OpFunctionCall %void %log {{.*}}
// CHECK: OpCompositeExtract %int %pair [[index:[0-9]+]]
// OTHER: OpNop
// CHECK: [[c:%[0-9]+]] = OpSNegate %int [[n]]
// CHECK: OpBranch [[end]]
    n = -n;
  }
// CHECK: [[end]] = OpLabel
// CHECK: OpPhi %int [[n]] %bb_entry [[c]] [[then]]
}
