; The reload of a table's second register must not move past the `tbl` to form a pair.
; RUN: llc -mtriple=aarch64 < %s | FileCheck %s

; CHECK: bl clobber
; CHECK: ldr q[[SECOND:[0-9]+]], [sp, #256]
; CHECK-NEXT: tbl {{.*}}, v[[SECOND]].16b }
define void @table_keeps_its_reload(ptr %in, ptr %out) {
entry:
  %v1 = getelementptr i8, ptr %in, i32 1
  %v2 = load <16 x i32>, ptr %v1, align 1
  %v3 = call <16 x i32> @clobber(<16 x i32> <i32 100, i32 101, i32 104, i32 109, i32 116, i32 125, i32 136, i32 149, i32 164, i32 181, i32 200, i32 221, i32 244, i32 269, i32 296, i32 325>, <16 x i32> zeroinitializer, <16 x i32> <i32 100, i32 101, i32 104, i32 109, i32 116, i32 125, i32 136, i32 149, i32 164, i32 181, i32 200, i32 221, i32 244, i32 269, i32 296, i32 325>, <16 x i32> <i32 100, i32 101, i32 104, i32 109, i32 116, i32 125, i32 136, i32 149, i32 164, i32 181, i32 200, i32 221, i32 244, i32 269, i32 296, i32 325>, <16 x i32> <i32 100, i32 101, i32 104, i32 109, i32 116, i32 125, i32 136, i32 149, i32 164, i32 181, i32 200, i32 221, i32 244, i32 269, i32 296, i32 325>, <16 x i32> %v2)
  %v7 = shufflevector <16 x i32> %v3, <16 x i32> %v2, <16 x i32> <i32 17, i32 28, i32 7, i32 7, i32 7, i32 23, i32 4, i32 27, i32 12, i32 4, i32 7, i32 17, i32 8, i32 5, i32 24, i32 28>
  store <16 x i32> %v7, ptr %out, align 1
  ret void
}

declare dso_local <16 x i32> @clobber(<16 x i32>, <16 x i32>, <16 x i32>, <16 x i32>, <16 x i32>, <16 x i32>) noinline nounwind
