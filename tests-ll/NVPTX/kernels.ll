; RUN: llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_50 < %s | FileCheck %s
; RUN: llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_90 < %s | FileCheck %s

@tile_a = internal addrspace(3) global [16 x i32] poison
@tile_b = internal addrspace(3) global [16 x i32] poison
@partial = internal addrspace(3) global [128 x i32] poison

; A 4 x 8 matrix times an 8 x 4 one, in tiles of 4 x 4.
; CHECK-LABEL: matrix_product(
; CHECK: .reqntid 16
; CHECK: st.shared.b32
; CHECK: bar.sync 0
; CHECK: mad.lo.s32
define ptx_kernel void @matrix_product(ptr addrspace(1) noalias %a, ptr addrspace(1) noalias %b, ptr addrspace(1) noalias %c) "nvvm.reqntid"="16" {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %row = lshr i32 %id, 2
  %column = and i32 %id, 3
  %own.a = getelementptr [16 x i32], ptr addrspace(3) @tile_a, i32 0, i32 %id
  %own.b = getelementptr [16 x i32], ptr addrspace(3) @tile_b, i32 0, i32 %id
  br label %tile
tile:
  %start = phi i32 [ 0, %entry ], [ %next.start, %tile.end ]
  %before = phi i32 [ 0, %entry ], [ %next.sum, %tile.end ]
  %a.column = add i32 %start, %column
  %b.row = add i32 %start, %row
  %from.a = getelementptr [8 x i32], ptr addrspace(1) %a, i32 %row, i32 %a.column
  %from.b = getelementptr [4 x i32], ptr addrspace(1) %b, i32 %b.row, i32 %column
  %cell.a = load i32, ptr addrspace(1) %from.a
  %cell.b = load i32, ptr addrspace(1) %from.b
  store i32 %cell.a, ptr addrspace(3) %own.a
  store i32 %cell.b, ptr addrspace(3) %own.b
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  br label %term
term:
  %k = phi i32 [ 0, %tile ], [ %next.k, %term ]
  %sum = phi i32 [ %before, %tile ], [ %next.sum, %term ]
  %left.at = getelementptr [4 x i32], ptr addrspace(3) @tile_a, i32 %row, i32 %k
  %right.at = getelementptr [4 x i32], ptr addrspace(3) @tile_b, i32 %k, i32 %column
  %left = load i32, ptr addrspace(3) %left.at
  %right = load i32, ptr addrspace(3) %right.at
  %product = mul i32 %left, %right
  %next.sum = add i32 %sum, %product
  %next.k = add i32 %k, 1
  %more.terms = icmp ult i32 %next.k, 4
  br i1 %more.terms, label %term, label %tile.end
tile.end:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %next.start = add i32 %start, 4
  %more.tiles = icmp ult i32 %next.start, 8
  br i1 %more.tiles, label %tile, label %done
done:
  %to = getelementptr i32, ptr addrspace(1) %c, i32 %id
  store i32 %next.sum, ptr addrspace(1) %to
  ret void
}

; CHECK-LABEL: reduction(
; CHECK: bar.sync 0
define ptx_kernel void @reduction(ptr addrspace(1) noalias %values, ptr addrspace(1) noalias %total) "nvvm.reqntid"="128" {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %from = getelementptr i32, ptr addrspace(1) %values, i32 %id
  %own = getelementptr [128 x i32], ptr addrspace(3) @partial, i32 0, i32 %id
  %value = load i32, ptr addrspace(1) %from
  store i32 %value, ptr addrspace(3) %own
  br label %round
round:
  %half = phi i32 [ 64, %entry ], [ %next.half, %next ]
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %takes.part = icmp ult i32 %id, %half
  br i1 %takes.part, label %add, label %next
add:
  %other = getelementptr i32, ptr addrspace(3) %own, i32 %half
  %mine = load i32, ptr addrspace(3) %own
  %theirs = load i32, ptr addrspace(3) %other
  %sum = add i32 %mine, %theirs
  store i32 %sum, ptr addrspace(3) %own
  br label %next
next:
  %next.half = lshr i32 %half, 1
  %is.over = icmp eq i32 %next.half, 0
  br i1 %is.over, label %finish, label %round
finish:
  %is.first = icmp eq i32 %id, 0
  br i1 %is.first, label %write, label %done
write:
  %all = load i32, ptr addrspace(3) %own
  store i32 %all, ptr addrspace(1) %total
  br label %done
done:
  ret void
}

; CHECK-LABEL: histogram(
; CHECK: atom{{.*}}.shared.add.u32
; CHECK: atom{{.*}}.global.add.u32
define ptx_kernel void @histogram(ptr addrspace(1) noalias %bytes, ptr addrspace(1) noalias %counts) "nvvm.reqntid"="128" {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %own = getelementptr [128 x i32], ptr addrspace(3) @partial, i32 0, i32 %id
  store i32 0, ptr addrspace(3) %own
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %from = getelementptr i8, ptr addrspace(1) %bytes, i32 %id
  %byte = load i8, ptr addrspace(1) %from
  %class = lshr i8 %byte, 4
  %bin = getelementptr [128 x i32], ptr addrspace(3) @partial, i32 0, i8 %class
  atomicrmw add ptr addrspace(3) %bin, i32 1 monotonic
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %has.bin = icmp ult i32 %id, 16
  br i1 %has.bin, label %publish, label %done
publish:
  %count = load i32, ptr addrspace(3) %own
  %to = getelementptr i32, ptr addrspace(1) %counts, i32 %id
  atomicrmw add ptr addrspace(1) %to, i32 %count monotonic
  br label %done
done:
  ret void
}

; Each lane follows its own Collatz sequence, and leaves by one of two exits.
; CHECK-LABEL: trip_count_per_lane(
; CHECK: @%p{{[0-9]+}} bra
define ptx_kernel void @trip_count_per_lane(ptr addrspace(1) %numbers) "nvvm.reqntid"="96" {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %place = getelementptr i32, ptr addrspace(1) %numbers, i32 %id
  %word = load i32, ptr addrspace(1) %place
  %first = and i32 %word, 255
  br label %step
step:
  %n = phi i32 [ %first, %entry ], [ %following, %join ]
  %steps = phi i32 [ 0, %entry ], [ %more, %join ]
  %has.ended = icmp ule i32 %n, 1
  br i1 %has.ended, label %done, label %parity
parity:
  %is.odd = trunc i32 %n to i1
  br i1 %is.odd, label %odd, label %even
odd:
  %tripled = mul i32 %n, 3
  %raised = add i32 %tripled, 1
  br label %join
even:
  %halved = lshr i32 %n, 1
  br label %join
join:
  %following = phi i32 [ %raised, %odd ], [ %halved, %even ]
  %more = add i32 %steps, 1
  %gives.up = icmp eq i32 %more, 20
  br i1 %gives.up, label %done, label %step
done:
  %result = phi i32 [ %steps, %step ], [ %following, %join ]
  store i32 %result, ptr addrspace(1) %place
  ret void
}

; All 288 words are read before the first is written, which is more than a lane has registers.
; CHECK-LABEL: spills(
; CHECK: ld.volatile.global
define ptx_kernel void @spills(ptr addrspace(1) %rows) "nvvm.reqntid"="2" {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %row = getelementptr [288 x i32], ptr addrspace(1) %rows, i32 %id
  %words = load volatile <288 x i32>, ptr addrspace(1) %row, align 16
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %squares = mul <288 x i32> %words, %words
  %reversed = call <288 x i32> @llvm.vector.reverse.v288i32(<288 x i32> %squares)
  store volatile <288 x i32> %reversed, ptr addrspace(1) %row, align 16
  ret void
}
