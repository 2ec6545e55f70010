; Remarks name functions and arguments as the source does. The printer names them as the IR does.
; RUN: %opt -passes=gpu-resolve-resources -pass-remarks=gpu -pass-remarks-missed=gpu -disable-output %s 2>&1 | FileCheck %s
; RUN: %opt -passes='print<gpu-resources>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=PRINT

; CHECK: @get_image_width operand 0 = %picture
; CHECK: @get_image_width operand 0 = unknown: it is the result of @outer::inner::pick
; PRINT: @k: @_Z15get_image_width14ocl_image2d_ro operand 0 = %0
; PRINT: unknown: it is the result of @"\01?pick@inner@outer@@YAPAXXZ"

define spir_kernel void @k(i32 %count, ptr addrspace(1) %0) !kernel_arg_name !0 {
  %width = call i32 @_Z15get_image_width14ocl_image2d_ro(ptr addrspace(1) %0)
  %other = call ptr addrspace(1) @"\01?pick@inner@outer@@YAPAXXZ"()
  %more = call i32 @_Z15get_image_width14ocl_image2d_ro(ptr addrspace(1) %other)
  ret void
}

declare i32 @_Z15get_image_width14ocl_image2d_ro(ptr addrspace(1))
declare ptr addrspace(1) @"\01?pick@inner@outer@@YAPAXXZ"()

!0 = !{!"count", !"picture"}
