; CHECK: %[[#f:]] = OpFunction %[[#void:]] DontInline %[[#]]
; CHECK: %[[#entry:]] = OpLabel
; CHECK:               OpBranch %[[#top:]]
; CHECK: %[[#top:]] = OpLabel
; CHECK:               OpLoopMerge %[[#end:]] %[[#latch:]] None
; CHECK:               OpBranchConditional %[[#]] %[[#latch:]] %[[#end:]]
; CHECK: %[[#latch:]] = OpLabel
; CHECK:               OpBranch %[[#top:]]
; CHECK: %[[#end:]] = OpLabel
; CHECK:               OpFunctionEnd
; CHECK: OpFunction
; CHECK: OpLoopMerge %[[#end:]] %[[#]] Unroll
; CHECK: OpBranchConditional
; CHECK: %[[#end]] = OpLabel
; CHECK: OpReturn{{$}}
