module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
func.func public @main(%arg0: tensor<72xf32>, %arg1: tensor<3x4x2xf32>) -> (tensor<72xf32> {jax.result_info = "result"}) {
%0 = stablehlo.slice %arg0 [0:3] : (tensor<72xf32>) -> tensor<3xf32>
%1 = stablehlo.slice %arg0 [3:12] : (tensor<72xf32>) -> tensor<9xf32>
%2 = stablehlo.slice %arg0 [12:15] : (tensor<72xf32>) -> tensor<3xf32>
%3 = stablehlo.slice %arg0 [15:24] : (tensor<72xf32>) -> tensor<9xf32>
%4 = stablehlo.slice %arg0 [24:27] : (tensor<72xf32>) -> tensor<3xf32>
%5 = stablehlo.slice %arg0 [27:36] : (tensor<72xf32>) -> tensor<9xf32>
%6 = stablehlo.slice %arg0 [36:39] : (tensor<72xf32>) -> tensor<3xf32>
%7 = stablehlo.slice %arg0 [39:48] : (tensor<72xf32>) -> tensor<9xf32>
%8 = stablehlo.slice %arg0 [48:54] : (tensor<72xf32>) -> tensor<6xf32>
%9 = stablehlo.slice %arg0 [54:60] : (tensor<72xf32>) -> tensor<6xf32>
%10 = stablehlo.slice %arg0 [60:66] : (tensor<72xf32>) -> tensor<6xf32>
%11 = stablehlo.slice %arg0 [66:72] : (tensor<72xf32>) -> tensor<6xf32>
%12 = stablehlo.reshape %1 : (tensor<9xf32>) -> tensor<3x3xf32>
%13 = stablehlo.reshape %3 : (tensor<9xf32>) -> tensor<3x3xf32>
%14 = stablehlo.reshape %5 : (tensor<9xf32>) -> tensor<3x3xf32>
%15 = stablehlo.reshape %7 : (tensor<9xf32>) -> tensor<3x3xf32>
%16 = stablehlo.reshape %8 : (tensor<6xf32>) -> tensor<2x3xf32>
%17 = stablehlo.reshape %9 : (tensor<6xf32>) -> tensor<2x3xf32>
%18 = stablehlo.reshape %10 : (tensor<6xf32>) -> tensor<2x3xf32>
%19 = stablehlo.reshape %11 : (tensor<6xf32>) -> tensor<2x3xf32>
%cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%20 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%cst_0 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%21 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%22 = stablehlo.transpose %arg1, dims = [1, 0, 2] : (tensor<3x4x2xf32>) -> tensor<4x3x2xf32>
%23 = stablehlo.concatenate %14, %12, %13, %15, dim = 1 : (tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x12xf32>
%24 = stablehlo.concatenate %4, %0, %2, %6, dim = 0 : (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<12xf32>
%25 = stablehlo.reshape %24 : (tensor<12xf32>) -> tensor<1x12xf32>
%26 = stablehlo.concatenate %18, %16, %17, %19, dim = 1 : (tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x12xf32>
%cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%27 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x3x3xf32>
%cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%28 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4x3x3xf32>
%cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%29 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f32>) -> tensor<4x3x3xf32>
%cst_4 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%30 = stablehlo.broadcast_in_dim %cst_4, dims = [] : (tensor<f32>) -> tensor<4x3x3xf32>
%cst_5 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%31 = stablehlo.broadcast_in_dim %cst_5, dims = [] : (tensor<f32>) -> tensor<4x3x3xf32>
%cst_6 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%32 = stablehlo.broadcast_in_dim %cst_6, dims = [] : (tensor<f32>) -> tensor<4x3x3xf32>
%cst_7 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%33 = stablehlo.broadcast_in_dim %cst_7, dims = [] : (tensor<f32>) -> tensor<4x3x3xf32>
%cst_8 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%34 = stablehlo.broadcast_in_dim %cst_8, dims = [] : (tensor<f32>) -> tensor<4x3x3xf32>
%cst_9 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%35 = stablehlo.broadcast_in_dim %cst_9, dims = [] : (tensor<f32>) -> tensor<4x3x3xf32>
%cst_10 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%36 = stablehlo.broadcast_in_dim %cst_10, dims = [] : (tensor<f32>) -> tensor<4x3x3xf32>
%cst_11 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%37 = stablehlo.broadcast_in_dim %cst_11, dims = [] : (tensor<f32>) -> tensor<4x3x3xf32>
%cst_12 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%38 = stablehlo.broadcast_in_dim %cst_12, dims = [] : (tensor<f32>) -> tensor<4x3x3xf32>
%cst_13 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%39 = stablehlo.broadcast_in_dim %cst_13, dims = [] : (tensor<f32>) -> tensor<4x3x3xf32>
%c = stablehlo.constant dense<0> : tensor<i32>
%40:20 = stablehlo.while(%iterArg = %22, %iterArg_90 = %23, %iterArg_91 = %25, %iterArg_92 = %26, %iterArg_93 = %c, %iterArg_94 = %20, %iterArg_95 = %21, %iterArg_96 = %27, %iterArg_97 = %28, %iterArg_98 = %29, %iterArg_99 = %30, %iterArg_100 = %31, %iterArg_101 = %32, %iterArg_102 = %33, %iterArg_103 = %34, %iterArg_104 = %35, %iterArg_105 = %36, %iterArg_106 = %37, %iterArg_107 = %38, %iterArg_108 = %39) : tensor<4x3x2xf32>, tensor<3x12xf32>, tensor<1x12xf32>, tensor<2x12xf32>, tensor<i32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>
cond {
%c_109 = stablehlo.constant dense<4> : tensor<i32>
%275 = stablehlo.compare LT, %iterArg_93, %c_109, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
stablehlo.return %275 : tensor<i1>
} do {
%275 = func.call @dynamic_index_in_dim(%iterArg, %iterArg_93) : (tensor<4x3x2xf32>, tensor<i32>) -> tensor<3x2xf32>
%276:15 = func.call @closed_call(%iterArg_90, %iterArg_91, %iterArg_92, %iterArg_94, %iterArg_95, %275) : (tensor<3x12xf32>, tensor<1x12xf32>, tensor<2x12xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x2xf32>) -> (tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>)
%277 = func.call @dynamic_update_index_in_dim(%iterArg_96, %276#2, %iterArg_93) : (tensor<4x3x3xf32>, tensor<3x3xf32>, tensor<i32>) -> tensor<4x3x3xf32>
%278 = func.call @dynamic_update_index_in_dim(%iterArg_97, %276#3, %iterArg_93) : (tensor<4x3x3xf32>, tensor<3x3xf32>, tensor<i32>) -> tensor<4x3x3xf32>
%279 = func.call @dynamic_update_index_in_dim(%iterArg_98, %276#4, %iterArg_93) : (tensor<4x3x3xf32>, tensor<3x3xf32>, tensor<i32>) -> tensor<4x3x3xf32>
%280 = func.call @dynamic_update_index_in_dim(%iterArg_99, %276#5, %iterArg_93) : (tensor<4x3x3xf32>, tensor<3x3xf32>, tensor<i32>) -> tensor<4x3x3xf32>
%281 = func.call @dynamic_update_index_in_dim(%iterArg_100, %276#6, %iterArg_93) : (tensor<4x3x3xf32>, tensor<3x3xf32>, tensor<i32>) -> tensor<4x3x3xf32>
%282 = func.call @dynamic_update_index_in_dim(%iterArg_101, %276#7, %iterArg_93) : (tensor<4x3x3xf32>, tensor<3x3xf32>, tensor<i32>) -> tensor<4x3x3xf32>
%283 = func.call @dynamic_update_index_in_dim(%iterArg_102, %276#8, %iterArg_93) : (tensor<4x3x3xf32>, tensor<3x3xf32>, tensor<i32>) -> tensor<4x3x3xf32>
%284 = func.call @dynamic_update_index_in_dim(%iterArg_103, %276#9, %iterArg_93) : (tensor<4x3x3xf32>, tensor<3x3xf32>, tensor<i32>) -> tensor<4x3x3xf32>
%285 = func.call @dynamic_update_index_in_dim(%iterArg_104, %276#10, %iterArg_93) : (tensor<4x3x3xf32>, tensor<3x3xf32>, tensor<i32>) -> tensor<4x3x3xf32>
%286 = func.call @dynamic_update_index_in_dim(%iterArg_105, %276#11, %iterArg_93) : (tensor<4x3x3xf32>, tensor<3x3xf32>, tensor<i32>) -> tensor<4x3x3xf32>
%287 = func.call @dynamic_update_index_in_dim(%iterArg_106, %276#12, %iterArg_93) : (tensor<4x3x3xf32>, tensor<3x3xf32>, tensor<i32>) -> tensor<4x3x3xf32>
%288 = func.call @dynamic_update_index_in_dim(%iterArg_107, %276#13, %iterArg_93) : (tensor<4x3x3xf32>, tensor<3x3xf32>, tensor<i32>) -> tensor<4x3x3xf32>
%289 = func.call @dynamic_update_index_in_dim(%iterArg_108, %276#14, %iterArg_93) : (tensor<4x3x3xf32>, tensor<3x3xf32>, tensor<i32>) -> tensor<4x3x3xf32>
%c_109 = stablehlo.constant dense<1> : tensor<i32>
%290 = stablehlo.add %iterArg_93, %c_109 : tensor<i32>
stablehlo.return %iterArg, %iterArg_90, %iterArg_91, %iterArg_92, %290, %276#0, %276#1, %277, %278, %279, %280, %281, %282, %283, %284, %285, %286, %287, %288, %289 : tensor<4x3x2xf32>, tensor<3x12xf32>, tensor<1x12xf32>, tensor<2x12xf32>, tensor<i32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>
}
%41 = stablehlo.transpose %40#7, dims = [1, 0, 2] : (tensor<4x3x3xf32>) -> tensor<3x4x3xf32>
%42 = stablehlo.slice %41 [0:3, 3:4, 0:3] : (tensor<3x4x3xf32>) -> tensor<3x1x3xf32>
%43 = stablehlo.reshape %42 : (tensor<3x1x3xf32>) -> tensor<3x3xf32>
%44 = stablehlo.iota dim = 0 : tensor<3xi32>
%45 = stablehlo.broadcast_in_dim %44, dims = [0] : (tensor<3xi32>) -> tensor<3x1xi32>
%46 = call @take_along_axis(%45) : (tensor<3x1xi32>) -> tensor<3x1x1xi32>
%c_14 = stablehlo.constant dense<0> : tensor<i32>
%47 = call @_take(%c_14) : (tensor<i32>) -> tensor<1xi32>
%cst_15 = stablehlo.constant dense<0xFF800000> : tensor<f32>
%48 = stablehlo.reduce(%43 init: %cst_15) applies stablehlo.maximum across dimensions = [1] : (tensor<3x3xf32>, tensor<f32>) -> tensor<3xf32>
%cst_16 = stablehlo.constant dense<0xFF800000> : tensor<f32>
%49 = stablehlo.broadcast_in_dim %cst_16, dims = [] : (tensor<f32>) -> tensor<3xf32>
%50 = stablehlo.maximum %49, %48 : tensor<3xf32>
%51 = stablehlo.is_finite %50 : (tensor<3xf32>) -> tensor<3xi1>
%cst_17 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%52 = stablehlo.broadcast_in_dim %cst_17, dims = [] : (tensor<f32>) -> tensor<3xf32>
%53 = stablehlo.select %51, %50, %52 : tensor<3xi1>, tensor<3xf32>
%54 = stablehlo.broadcast_in_dim %53, dims = [0] : (tensor<3xf32>) -> tensor<3x1xf32>
%55 = stablehlo.broadcast_in_dim %54, dims = [0, 1] : (tensor<3x1xf32>) -> tensor<3x3xf32>
%56 = stablehlo.subtract %43, %55 : tensor<3x3xf32>
%57 = stablehlo.exponential %56 : tensor<3x3xf32>
%cst_18 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%58 = stablehlo.reduce(%57 init: %cst_18) applies stablehlo.add across dimensions = [1] : (tensor<3x3xf32>, tensor<f32>) -> tensor<3xf32>
%59 = stablehlo.abs %58 : tensor<3xf32>
%cst_19 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%60 = stablehlo.broadcast_in_dim %cst_19, dims = [] : (tensor<f32>) -> tensor<3xf32>
%61 = stablehlo.compare GE, %58, %60, FLOAT : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xi1>
%cst_20 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
%cst_21 = stablehlo.constant dense<3.000000e+00> : tensor<f32>
%62 = stablehlo.divide %cst_20, %cst_21 : tensor<f32>
%63 = stablehlo.broadcast_in_dim %62, dims = [] : (tensor<f32>) -> tensor<3xf32>
%64 = stablehlo.negate %63 : tensor<3xf32>
%65 = stablehlo.divide %63, %59 : tensor<3xf32>
%cst_22 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%66 = stablehlo.broadcast_in_dim %cst_22, dims = [] : (tensor<f32>) -> tensor<3xf32>
%67 = stablehlo.select %61, %66, %65 : tensor<3xi1>, tensor<3xf32>
%68 = stablehlo.select %61, %65, %66 : tensor<3xi1>, tensor<3xf32>
%69 = stablehlo.negate %67 : tensor<3xf32>
%70 = stablehlo.add %68, %69 : tensor<3xf32>
%71 = stablehlo.broadcast_in_dim %70, dims = [0] : (tensor<3xf32>) -> tensor<3x3xf32>
%72 = stablehlo.multiply %71, %57 : tensor<3x3xf32>
%73 = call @_take_0(%47, %64) : (tensor<1xi32>, tensor<3xf32>) -> tensor<3x1xf32>
%74 = call @take_along_axis_1(%46, %73) : (tensor<3x1x1xi32>, tensor<3x1xf32>) -> tensor<3x3xf32>
%75 = stablehlo.add %72, %74 : tensor<3x3xf32>
%76 = stablehlo.broadcast_in_dim %75, dims = [0, 2] : (tensor<3x3xf32>) -> tensor<3x1x3xf32>
%cst_23 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%77 = stablehlo.pad %76, %cst_23, low = [0, 3, 0], high = [0, 0, 0], interior = [0, 0, 0] : (tensor<3x1x3xf32>, tensor<f32>) -> tensor<3x4x3xf32>
%78 = stablehlo.transpose %77, dims = [1, 0, 2] : (tensor<3x4x3xf32>) -> tensor<4x3x3xf32>
%cst_24 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%79 = stablehlo.broadcast_in_dim %cst_24, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%cst_25 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%80 = stablehlo.broadcast_in_dim %cst_25, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%cst_26 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%81 = stablehlo.broadcast_in_dim %cst_26, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%cst_27 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%82 = stablehlo.broadcast_in_dim %cst_27, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%cst_28 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%83 = stablehlo.broadcast_in_dim %cst_28, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%cst_29 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%84 = stablehlo.broadcast_in_dim %cst_29, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%cst_30 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%85 = stablehlo.broadcast_in_dim %cst_30, dims = [] : (tensor<f32>) -> tensor<3xf32>
%cst_31 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%86 = stablehlo.broadcast_in_dim %cst_31, dims = [] : (tensor<f32>) -> tensor<3xf32>
%cst_32 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%87 = stablehlo.broadcast_in_dim %cst_32, dims = [] : (tensor<f32>) -> tensor<3xf32>
%cst_33 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%88 = stablehlo.broadcast_in_dim %cst_33, dims = [] : (tensor<f32>) -> tensor<3xf32>
%cst_34 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%89 = stablehlo.broadcast_in_dim %cst_34, dims = [] : (tensor<f32>) -> tensor<2x3xf32>
%cst_35 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%90 = stablehlo.broadcast_in_dim %cst_35, dims = [] : (tensor<f32>) -> tensor<2x3xf32>
%cst_36 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%91 = stablehlo.broadcast_in_dim %cst_36, dims = [] : (tensor<f32>) -> tensor<2x3xf32>
%cst_37 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%92 = stablehlo.broadcast_in_dim %cst_37, dims = [] : (tensor<f32>) -> tensor<2x3xf32>
%c_38 = stablehlo.constant dense<0> : tensor<i32>
%93:30 = stablehlo.while(%iterArg = %78, %iterArg_90 = %40#8, %iterArg_91 = %22, %iterArg_92 = %40#9, %iterArg_93 = %40#10, %iterArg_94 = %40#11, %iterArg_95 = %40#12, %iterArg_96 = %40#13, %iterArg_97 = %40#14, %iterArg_98 = %40#15, %iterArg_99 = %40#16, %iterArg_100 = %40#17, %iterArg_101 = %40#18, %iterArg_102 = %40#19, %iterArg_103 = %23, %iterArg_104 = %c_38, %iterArg_105 = %81, %iterArg_106 = %82, %iterArg_107 = %83, %iterArg_108 = %84, %iterArg_109 = %85, %iterArg_110 = %86, %iterArg_111 = %87, %iterArg_112 = %88, %iterArg_113 = %89, %iterArg_114 = %90, %iterArg_115 = %91, %iterArg_116 = %92, %iterArg_117 = %79, %iterArg_118 = %80) : tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x2xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<3x12xf32>, tensor<i32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>
cond {
%c_119 = stablehlo.constant dense<4> : tensor<i32>
%275 = stablehlo.compare LT, %iterArg_104, %c_119, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
stablehlo.return %275 : tensor<i1>
} do {
%c_119 = stablehlo.constant dense<4> : tensor<i32>
%275 = stablehlo.subtract %c_119, %iterArg_104 : tensor<i32>
%c_120 = stablehlo.constant dense<1> : tensor<i32>
%276 = stablehlo.subtract %275, %c_120 : tensor<i32>
%277 = func.call @dynamic_index_in_dim_2(%iterArg, %276) : (tensor<4x3x3xf32>, tensor<i32>) -> tensor<3x3xf32>
%278 = func.call @dynamic_index_in_dim_2(%iterArg_90, %276) : (tensor<4x3x3xf32>, tensor<i32>) -> tensor<3x3xf32>
%279 = func.call @dynamic_index_in_dim(%iterArg_91, %276) : (tensor<4x3x2xf32>, tensor<i32>) -> tensor<3x2xf32>
%280 = func.call @dynamic_index_in_dim_2(%iterArg_92, %276) : (tensor<4x3x3xf32>, tensor<i32>) -> tensor<3x3xf32>
%281 = func.call @dynamic_index_in_dim_2(%iterArg_93, %276) : (tensor<4x3x3xf32>, tensor<i32>) -> tensor<3x3xf32>
%282 = func.call @dynamic_index_in_dim_2(%iterArg_94, %276) : (tensor<4x3x3xf32>, tensor<i32>) -> tensor<3x3xf32>
%283 = func.call @dynamic_index_in_dim_2(%iterArg_95, %276) : (tensor<4x3x3xf32>, tensor<i32>) -> tensor<3x3xf32>
%284 = func.call @dynamic_index_in_dim_2(%iterArg_96, %276) : (tensor<4x3x3xf32>, tensor<i32>) -> tensor<3x3xf32>
%285 = func.call @dynamic_index_in_dim_2(%iterArg_97, %276) : (tensor<4x3x3xf32>, tensor<i32>) -> tensor<3x3xf32>
%286 = func.call @dynamic_index_in_dim_2(%iterArg_98, %276) : (tensor<4x3x3xf32>, tensor<i32>) -> tensor<3x3xf32>
%287 = func.call @dynamic_index_in_dim_2(%iterArg_99, %276) : (tensor<4x3x3xf32>, tensor<i32>) -> tensor<3x3xf32>
%288 = func.call @dynamic_index_in_dim_2(%iterArg_100, %276) : (tensor<4x3x3xf32>, tensor<i32>) -> tensor<3x3xf32>
%289 = func.call @dynamic_index_in_dim_2(%iterArg_101, %276) : (tensor<4x3x3xf32>, tensor<i32>) -> tensor<3x3xf32>
%290 = func.call @dynamic_index_in_dim_2(%iterArg_102, %276) : (tensor<4x3x3xf32>, tensor<i32>) -> tensor<3x3xf32>
%291:14 = func.call @closed_call_3(%iterArg_103, %iterArg_105, %iterArg_106, %iterArg_107, %iterArg_108, %iterArg_109, %iterArg_110, %iterArg_111, %iterArg_112, %iterArg_113, %iterArg_114, %iterArg_115, %iterArg_116, %iterArg_117, %iterArg_118, %277, %278, %279, %280, %281, %282, %283, %284, %285, %286, %287, %288, %289, %290) : (tensor<3x12xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x2xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>) -> (tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>)
%c_121 = stablehlo.constant dense<1> : tensor<i32>
%292 = stablehlo.add %iterArg_104, %c_121 : tensor<i32>
stablehlo.return %iterArg, %iterArg_90, %iterArg_91, %iterArg_92, %iterArg_93, %iterArg_94, %iterArg_95, %iterArg_96, %iterArg_97, %iterArg_98, %iterArg_99, %iterArg_100, %iterArg_101, %iterArg_102, %iterArg_103, %292, %291#0, %291#1, %291#2, %291#3, %291#4, %291#5, %291#6, %291#7, %291#8, %291#9, %291#10, %291#11, %291#12, %291#13 : tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x2xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<4x3x3xf32>, tensor<3x12xf32>, tensor<i32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>
}
%94 = chlo.square %93#21 : tensor<3xf32> -> tensor<3xf32>
%cst_39 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%95 = stablehlo.broadcast_in_dim %cst_39, dims = [] : (tensor<f32>) -> tensor<3xf32>
%96 = chlo.square %95 : tensor<3xf32> -> tensor<3xf32>
%97 = stablehlo.add %94, %96 : tensor<3xf32>
%98 = chlo.square %93#17 : tensor<3x3xf32> -> tensor<3x3xf32>
%cst_40 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%99 = stablehlo.broadcast_in_dim %cst_40, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%100 = chlo.square %99 : tensor<3x3xf32> -> tensor<3x3xf32>
%101 = stablehlo.add %98, %100 : tensor<3x3xf32>
%102 = chlo.square %93#22 : tensor<3xf32> -> tensor<3xf32>
%cst_41 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%103 = stablehlo.broadcast_in_dim %cst_41, dims = [] : (tensor<f32>) -> tensor<3xf32>
%104 = chlo.square %103 : tensor<3xf32> -> tensor<3xf32>
%105 = stablehlo.add %102, %104 : tensor<3xf32>
%106 = chlo.square %93#18 : tensor<3x3xf32> -> tensor<3x3xf32>
%cst_42 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%107 = stablehlo.broadcast_in_dim %cst_42, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%108 = chlo.square %107 : tensor<3x3xf32> -> tensor<3x3xf32>
%109 = stablehlo.add %106, %108 : tensor<3x3xf32>
%110 = chlo.square %93#20 : tensor<3xf32> -> tensor<3xf32>
%cst_43 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%111 = stablehlo.broadcast_in_dim %cst_43, dims = [] : (tensor<f32>) -> tensor<3xf32>
%112 = chlo.square %111 : tensor<3xf32> -> tensor<3xf32>
%113 = stablehlo.add %110, %112 : tensor<3xf32>
%114 = chlo.square %93#16 : tensor<3x3xf32> -> tensor<3x3xf32>
%cst_44 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%115 = stablehlo.broadcast_in_dim %cst_44, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%116 = chlo.square %115 : tensor<3x3xf32> -> tensor<3x3xf32>
%117 = stablehlo.add %114, %116 : tensor<3x3xf32>
%118 = chlo.square %93#23 : tensor<3xf32> -> tensor<3xf32>
%cst_45 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%119 = stablehlo.broadcast_in_dim %cst_45, dims = [] : (tensor<f32>) -> tensor<3xf32>
%120 = chlo.square %119 : tensor<3xf32> -> tensor<3xf32>
%121 = stablehlo.add %118, %120 : tensor<3xf32>
%122 = chlo.square %93#19 : tensor<3x3xf32> -> tensor<3x3xf32>
%cst_46 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%123 = stablehlo.broadcast_in_dim %cst_46, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%124 = chlo.square %123 : tensor<3x3xf32> -> tensor<3x3xf32>
%125 = stablehlo.add %122, %124 : tensor<3x3xf32>
%126 = chlo.square %93#25 : tensor<2x3xf32> -> tensor<2x3xf32>
%cst_47 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%127 = stablehlo.broadcast_in_dim %cst_47, dims = [] : (tensor<f32>) -> tensor<2x3xf32>
%128 = chlo.square %127 : tensor<2x3xf32> -> tensor<2x3xf32>
%129 = stablehlo.add %126, %128 : tensor<2x3xf32>
%130 = chlo.square %93#26 : tensor<2x3xf32> -> tensor<2x3xf32>
%cst_48 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%131 = stablehlo.broadcast_in_dim %cst_48, dims = [] : (tensor<f32>) -> tensor<2x3xf32>
%132 = chlo.square %131 : tensor<2x3xf32> -> tensor<2x3xf32>
%133 = stablehlo.add %130, %132 : tensor<2x3xf32>
%134 = chlo.square %93#24 : tensor<2x3xf32> -> tensor<2x3xf32>
%cst_49 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%135 = stablehlo.broadcast_in_dim %cst_49, dims = [] : (tensor<f32>) -> tensor<2x3xf32>
%136 = chlo.square %135 : tensor<2x3xf32> -> tensor<2x3xf32>
%137 = stablehlo.add %134, %136 : tensor<2x3xf32>
%138 = chlo.square %93#27 : tensor<2x3xf32> -> tensor<2x3xf32>
%cst_50 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%139 = stablehlo.broadcast_in_dim %cst_50, dims = [] : (tensor<f32>) -> tensor<2x3xf32>
%140 = chlo.square %139 : tensor<2x3xf32> -> tensor<2x3xf32>
%141 = stablehlo.add %138, %140 : tensor<2x3xf32>
%cst_51 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%142 = stablehlo.reduce(%97 init: %cst_51) applies stablehlo.add across dimensions = [0] : (tensor<3xf32>, tensor<f32>) -> tensor<f32>
%cst_52 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%143 = stablehlo.reduce(%101 init: %cst_52) applies stablehlo.add across dimensions = [0, 1] : (tensor<3x3xf32>, tensor<f32>) -> tensor<f32>
%cst_53 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%144 = stablehlo.reduce(%105 init: %cst_53) applies stablehlo.add across dimensions = [0] : (tensor<3xf32>, tensor<f32>) -> tensor<f32>
%cst_54 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%145 = stablehlo.reduce(%109 init: %cst_54) applies stablehlo.add across dimensions = [0, 1] : (tensor<3x3xf32>, tensor<f32>) -> tensor<f32>
%cst_55 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%146 = stablehlo.reduce(%113 init: %cst_55) applies stablehlo.add across dimensions = [0] : (tensor<3xf32>, tensor<f32>) -> tensor<f32>
%cst_56 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%147 = stablehlo.reduce(%117 init: %cst_56) applies stablehlo.add across dimensions = [0, 1] : (tensor<3x3xf32>, tensor<f32>) -> tensor<f32>
%cst_57 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%148 = stablehlo.reduce(%121 init: %cst_57) applies stablehlo.add across dimensions = [0] : (tensor<3xf32>, tensor<f32>) -> tensor<f32>
%cst_58 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%149 = stablehlo.reduce(%125 init: %cst_58) applies stablehlo.add across dimensions = [0, 1] : (tensor<3x3xf32>, tensor<f32>) -> tensor<f32>
%cst_59 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%150 = stablehlo.reduce(%129 init: %cst_59) applies stablehlo.add across dimensions = [0, 1] : (tensor<2x3xf32>, tensor<f32>) -> tensor<f32>
%cst_60 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%151 = stablehlo.reduce(%133 init: %cst_60) applies stablehlo.add across dimensions = [0, 1] : (tensor<2x3xf32>, tensor<f32>) -> tensor<f32>
%cst_61 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%152 = stablehlo.reduce(%137 init: %cst_61) applies stablehlo.add across dimensions = [0, 1] : (tensor<2x3xf32>, tensor<f32>) -> tensor<f32>
%cst_62 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%153 = stablehlo.reduce(%141 init: %cst_62) applies stablehlo.add across dimensions = [0, 1] : (tensor<2x3xf32>, tensor<f32>) -> tensor<f32>
%cst_63 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%154 = stablehlo.add %cst_63, %142 : tensor<f32>
%155 = stablehlo.add %154, %143 : tensor<f32>
%156 = stablehlo.add %155, %144 : tensor<f32>
%157 = stablehlo.add %156, %145 : tensor<f32>
%158 = stablehlo.add %157, %146 : tensor<f32>
%159 = stablehlo.add %158, %147 : tensor<f32>
%160 = stablehlo.add %159, %148 : tensor<f32>
%161 = stablehlo.add %160, %149 : tensor<f32>
%162 = stablehlo.add %161, %150 : tensor<f32>
%163 = stablehlo.add %162, %151 : tensor<f32>
%164 = stablehlo.add %163, %152 : tensor<f32>
%165 = stablehlo.add %164, %153 : tensor<f32>
%166 = stablehlo.sqrt %165 : tensor<f32>
%cst_64 = stablehlo.constant dense<1.000000e-01> : tensor<f32>
%167 = stablehlo.compare LT, %166, %cst_64, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
%cst_65 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
%168 = call @_where_4(%167, %cst_65, %165) : (tensor<i1>, tensor<f32>, tensor<f32>) -> tensor<f32>
%169 = stablehlo.sqrt %168 : tensor<f32>
%170 = stablehlo.broadcast_in_dim %169, dims = [] : (tensor<f32>) -> tensor<3xf32>
%171 = stablehlo.divide %93#21, %170 : tensor<3xf32>
%cst_66 = stablehlo.constant dense<1.000000e-01> : tensor<f32>
%172 = stablehlo.broadcast_in_dim %cst_66, dims = [] : (tensor<f32>) -> tensor<3xf32>
%173 = stablehlo.multiply %171, %172 : tensor<3xf32>
%174 = stablehlo.select %167, %93#21, %173 : tensor<i1>, tensor<3xf32>
%175 = stablehlo.broadcast_in_dim %169, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%176 = stablehlo.divide %93#17, %175 : tensor<3x3xf32>
%cst_67 = stablehlo.constant dense<1.000000e-01> : tensor<f32>
%177 = stablehlo.broadcast_in_dim %cst_67, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%178 = stablehlo.multiply %176, %177 : tensor<3x3xf32>
%179 = stablehlo.select %167, %93#17, %178 : tensor<i1>, tensor<3x3xf32>
%180 = stablehlo.broadcast_in_dim %169, dims = [] : (tensor<f32>) -> tensor<3xf32>
%181 = stablehlo.divide %93#22, %180 : tensor<3xf32>
%cst_68 = stablehlo.constant dense<1.000000e-01> : tensor<f32>
%182 = stablehlo.broadcast_in_dim %cst_68, dims = [] : (tensor<f32>) -> tensor<3xf32>
%183 = stablehlo.multiply %181, %182 : tensor<3xf32>
%184 = stablehlo.select %167, %93#22, %183 : tensor<i1>, tensor<3xf32>
%185 = stablehlo.broadcast_in_dim %169, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%186 = stablehlo.divide %93#18, %185 : tensor<3x3xf32>
%cst_69 = stablehlo.constant dense<1.000000e-01> : tensor<f32>
%187 = stablehlo.broadcast_in_dim %cst_69, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%188 = stablehlo.multiply %186, %187 : tensor<3x3xf32>
%189 = stablehlo.select %167, %93#18, %188 : tensor<i1>, tensor<3x3xf32>
%190 = stablehlo.broadcast_in_dim %169, dims = [] : (tensor<f32>) -> tensor<3xf32>
%191 = stablehlo.divide %93#20, %190 : tensor<3xf32>
%cst_70 = stablehlo.constant dense<1.000000e-01> : tensor<f32>
%192 = stablehlo.broadcast_in_dim %cst_70, dims = [] : (tensor<f32>) -> tensor<3xf32>
%193 = stablehlo.multiply %191, %192 : tensor<3xf32>
%194 = stablehlo.select %167, %93#20, %193 : tensor<i1>, tensor<3xf32>
%195 = stablehlo.broadcast_in_dim %169, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%196 = stablehlo.divide %93#16, %195 : tensor<3x3xf32>
%cst_71 = stablehlo.constant dense<1.000000e-01> : tensor<f32>
%197 = stablehlo.broadcast_in_dim %cst_71, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%198 = stablehlo.multiply %196, %197 : tensor<3x3xf32>
%199 = stablehlo.select %167, %93#16, %198 : tensor<i1>, tensor<3x3xf32>
%200 = stablehlo.broadcast_in_dim %169, dims = [] : (tensor<f32>) -> tensor<3xf32>
%201 = stablehlo.divide %93#23, %200 : tensor<3xf32>
%cst_72 = stablehlo.constant dense<1.000000e-01> : tensor<f32>
%202 = stablehlo.broadcast_in_dim %cst_72, dims = [] : (tensor<f32>) -> tensor<3xf32>
%203 = stablehlo.multiply %201, %202 : tensor<3xf32>
%204 = stablehlo.select %167, %93#23, %203 : tensor<i1>, tensor<3xf32>
%205 = stablehlo.broadcast_in_dim %169, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%206 = stablehlo.divide %93#19, %205 : tensor<3x3xf32>
%cst_73 = stablehlo.constant dense<1.000000e-01> : tensor<f32>
%207 = stablehlo.broadcast_in_dim %cst_73, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%208 = stablehlo.multiply %206, %207 : tensor<3x3xf32>
%209 = stablehlo.select %167, %93#19, %208 : tensor<i1>, tensor<3x3xf32>
%210 = stablehlo.broadcast_in_dim %169, dims = [] : (tensor<f32>) -> tensor<2x3xf32>
%211 = stablehlo.divide %93#25, %210 : tensor<2x3xf32>
%cst_74 = stablehlo.constant dense<1.000000e-01> : tensor<f32>
%212 = stablehlo.broadcast_in_dim %cst_74, dims = [] : (tensor<f32>) -> tensor<2x3xf32>
%213 = stablehlo.multiply %211, %212 : tensor<2x3xf32>
%214 = stablehlo.select %167, %93#25, %213 : tensor<i1>, tensor<2x3xf32>
%215 = stablehlo.broadcast_in_dim %169, dims = [] : (tensor<f32>) -> tensor<2x3xf32>
%216 = stablehlo.divide %93#26, %215 : tensor<2x3xf32>
%cst_75 = stablehlo.constant dense<1.000000e-01> : tensor<f32>
%217 = stablehlo.broadcast_in_dim %cst_75, dims = [] : (tensor<f32>) -> tensor<2x3xf32>
%218 = stablehlo.multiply %216, %217 : tensor<2x3xf32>
%219 = stablehlo.select %167, %93#26, %218 : tensor<i1>, tensor<2x3xf32>
%220 = stablehlo.broadcast_in_dim %169, dims = [] : (tensor<f32>) -> tensor<2x3xf32>
%221 = stablehlo.divide %93#24, %220 : tensor<2x3xf32>
%cst_76 = stablehlo.constant dense<1.000000e-01> : tensor<f32>
%222 = stablehlo.broadcast_in_dim %cst_76, dims = [] : (tensor<f32>) -> tensor<2x3xf32>
%223 = stablehlo.multiply %221, %222 : tensor<2x3xf32>
%224 = stablehlo.select %167, %93#24, %223 : tensor<i1>, tensor<2x3xf32>
%225 = stablehlo.broadcast_in_dim %169, dims = [] : (tensor<f32>) -> tensor<2x3xf32>
%226 = stablehlo.divide %93#27, %225 : tensor<2x3xf32>
%cst_77 = stablehlo.constant dense<1.000000e-01> : tensor<f32>
%227 = stablehlo.broadcast_in_dim %cst_77, dims = [] : (tensor<f32>) -> tensor<2x3xf32>
%228 = stablehlo.multiply %226, %227 : tensor<2x3xf32>
%229 = stablehlo.select %167, %93#27, %228 : tensor<i1>, tensor<2x3xf32>
%cst_78 = stablehlo.constant dense<-5.000000e+00> : tensor<f32>
%230 = stablehlo.broadcast_in_dim %cst_78, dims = [] : (tensor<f32>) -> tensor<3xf32>
%231 = stablehlo.multiply %230, %174 : tensor<3xf32>
%cst_79 = stablehlo.constant dense<-5.000000e+00> : tensor<f32>
%232 = stablehlo.broadcast_in_dim %cst_79, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%233 = stablehlo.multiply %232, %179 : tensor<3x3xf32>
%cst_80 = stablehlo.constant dense<-5.000000e+00> : tensor<f32>
%234 = stablehlo.broadcast_in_dim %cst_80, dims = [] : (tensor<f32>) -> tensor<3xf32>
%235 = stablehlo.multiply %234, %184 : tensor<3xf32>
%cst_81 = stablehlo.constant dense<-5.000000e+00> : tensor<f32>
%236 = stablehlo.broadcast_in_dim %cst_81, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%237 = stablehlo.multiply %236, %189 : tensor<3x3xf32>
%cst_82 = stablehlo.constant dense<-5.000000e+00> : tensor<f32>
%238 = stablehlo.broadcast_in_dim %cst_82, dims = [] : (tensor<f32>) -> tensor<3xf32>
%239 = stablehlo.multiply %238, %194 : tensor<3xf32>
%cst_83 = stablehlo.constant dense<-5.000000e+00> : tensor<f32>
%240 = stablehlo.broadcast_in_dim %cst_83, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%241 = stablehlo.multiply %240, %199 : tensor<3x3xf32>
%cst_84 = stablehlo.constant dense<-5.000000e+00> : tensor<f32>
%242 = stablehlo.broadcast_in_dim %cst_84, dims = [] : (tensor<f32>) -> tensor<3xf32>
%243 = stablehlo.multiply %242, %204 : tensor<3xf32>
%cst_85 = stablehlo.constant dense<-5.000000e+00> : tensor<f32>
%244 = stablehlo.broadcast_in_dim %cst_85, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%245 = stablehlo.multiply %244, %209 : tensor<3x3xf32>
%cst_86 = stablehlo.constant dense<-5.000000e+00> : tensor<f32>
%246 = stablehlo.broadcast_in_dim %cst_86, dims = [] : (tensor<f32>) -> tensor<2x3xf32>
%247 = stablehlo.multiply %246, %214 : tensor<2x3xf32>
%cst_87 = stablehlo.constant dense<-5.000000e+00> : tensor<f32>
%248 = stablehlo.broadcast_in_dim %cst_87, dims = [] : (tensor<f32>) -> tensor<2x3xf32>
%249 = stablehlo.multiply %248, %219 : tensor<2x3xf32>
%cst_88 = stablehlo.constant dense<-5.000000e+00> : tensor<f32>
%250 = stablehlo.broadcast_in_dim %cst_88, dims = [] : (tensor<f32>) -> tensor<2x3xf32>
%251 = stablehlo.multiply %250, %224 : tensor<2x3xf32>
%cst_89 = stablehlo.constant dense<-5.000000e+00> : tensor<f32>
%252 = stablehlo.broadcast_in_dim %cst_89, dims = [] : (tensor<f32>) -> tensor<2x3xf32>
%253 = stablehlo.multiply %252, %229 : tensor<2x3xf32>
%254 = stablehlo.add %0, %231 : tensor<3xf32>
%255 = stablehlo.add %12, %233 : tensor<3x3xf32>
%256 = stablehlo.add %2, %235 : tensor<3xf32>
%257 = stablehlo.add %13, %237 : tensor<3x3xf32>
%258 = stablehlo.add %4, %239 : tensor<3xf32>
%259 = stablehlo.add %14, %241 : tensor<3x3xf32>
%260 = stablehlo.add %6, %243 : tensor<3xf32>
%261 = stablehlo.add %15, %245 : tensor<3x3xf32>
%262 = stablehlo.add %16, %247 : tensor<2x3xf32>
%263 = stablehlo.add %17, %249 : tensor<2x3xf32>
%264 = stablehlo.add %18, %251 : tensor<2x3xf32>
%265 = stablehlo.add %19, %253 : tensor<2x3xf32>
%266 = stablehlo.reshape %255 : (tensor<3x3xf32>) -> tensor<9xf32>
%267 = stablehlo.reshape %257 : (tensor<3x3xf32>) -> tensor<9xf32>
%268 = stablehlo.reshape %259 : (tensor<3x3xf32>) -> tensor<9xf32>
%269 = stablehlo.reshape %261 : (tensor<3x3xf32>) -> tensor<9xf32>
%270 = stablehlo.reshape %262 : (tensor<2x3xf32>) -> tensor<6xf32>
%271 = stablehlo.reshape %263 : (tensor<2x3xf32>) -> tensor<6xf32>
%272 = stablehlo.reshape %264 : (tensor<2x3xf32>) -> tensor<6xf32>
%273 = stablehlo.reshape %265 : (tensor<2x3xf32>) -> tensor<6xf32>
%274 = stablehlo.concatenate %254, %266, %256, %267, %258, %268, %260, %269, %270, %271, %272, %273, dim = 0 : (tensor<3xf32>, tensor<9xf32>, tensor<3xf32>, tensor<9xf32>, tensor<3xf32>, tensor<9xf32>, tensor<3xf32>, tensor<9xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>) -> tensor<72xf32>
return %274 : tensor<72xf32>
}
func.func private @dynamic_index_in_dim(%arg0: tensor<4x3x2xf32>, %arg1: tensor<i32>) -> tensor<3x2xf32> {
%c = stablehlo.constant dense<0> : tensor<i32>
%c_0 = stablehlo.constant dense<0> : tensor<i32>
%0 = stablehlo.dynamic_slice %arg0, %arg1, %c, %c_0, sizes = [1, 3, 2] : (tensor<4x3x2xf32>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<1x3x2xf32>
%1 = stablehlo.reshape %0 : (tensor<1x3x2xf32>) -> tensor<3x2xf32>
return %1 : tensor<3x2xf32>
}
func.func private @closed_call(%arg0: tensor<3x12xf32>, %arg1: tensor<1x12xf32>, %arg2: tensor<2x12xf32>, %arg3: tensor<3x3xf32>, %arg4: tensor<3x3xf32>, %arg5: tensor<3x2xf32>) -> (tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>) {
%0 = stablehlo.dot_general %arg4, %arg0, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<3x3xf32>, tensor<3x12xf32>) -> tensor<3x12xf32>
%1 = stablehlo.broadcast_in_dim %arg1, dims = [0, 1] : (tensor<1x12xf32>) -> tensor<3x12xf32>
%2 = stablehlo.add %0, %1 : tensor<3x12xf32>
%3 = stablehlo.slice %2 [0:3, 0:3] : (tensor<3x12xf32>) -> tensor<3x3xf32>
%4 = stablehlo.slice %2 [0:3, 3:6] : (tensor<3x12xf32>) -> tensor<3x3xf32>
%5 = stablehlo.slice %2 [0:3, 6:9] : (tensor<3x12xf32>) -> tensor<3x3xf32>
%6 = stablehlo.slice %2 [0:3, 9:12] : (tensor<3x12xf32>) -> tensor<3x3xf32>
%7 = stablehlo.dot_general %arg5, %arg2, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<3x2xf32>, tensor<2x12xf32>) -> tensor<3x12xf32>
%8 = stablehlo.slice %7 [0:3, 0:3] : (tensor<3x12xf32>) -> tensor<3x3xf32>
%9 = stablehlo.slice %7 [0:3, 3:6] : (tensor<3x12xf32>) -> tensor<3x3xf32>
%10 = stablehlo.slice %7 [0:3, 6:9] : (tensor<3x12xf32>) -> tensor<3x3xf32>
%11 = stablehlo.slice %7 [0:3, 9:12] : (tensor<3x12xf32>) -> tensor<3x3xf32>
%12 = stablehlo.add %3, %8 : tensor<3x3xf32>
%13 = stablehlo.negate %12 : tensor<3x3xf32>
%14 = stablehlo.exponential %13 : tensor<3x3xf32>
%cst = stablehlo.constant dense<1.000000e+00> : tensor<f32>
%15 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%16 = stablehlo.add %15, %14 : tensor<3x3xf32>
%cst_0 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
%17 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%18 = stablehlo.divide %17, %16 : tensor<3x3xf32>
%cst_1 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
%19 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%20 = stablehlo.subtract %19, %18 : tensor<3x3xf32>
%21 = stablehlo.multiply %18, %20 : tensor<3x3xf32>
%22 = stablehlo.add %4, %9 : tensor<3x3xf32>
%23 = stablehlo.negate %22 : tensor<3x3xf32>
%24 = stablehlo.exponential %23 : tensor<3x3xf32>
%cst_2 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
%25 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%26 = stablehlo.add %25, %24 : tensor<3x3xf32>
%cst_3 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
%27 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%28 = stablehlo.divide %27, %26 : tensor<3x3xf32>
%cst_4 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
%29 = stablehlo.broadcast_in_dim %cst_4, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%30 = stablehlo.subtract %29, %28 : tensor<3x3xf32>
%31 = stablehlo.multiply %28, %30 : tensor<3x3xf32>
%32 = stablehlo.add %5, %10 : tensor<3x3xf32>
%33 = stablehlo.tanh %32 : tensor<3x3xf32>
%cst_5 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
%34 = stablehlo.broadcast_in_dim %cst_5, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%35 = stablehlo.subtract %34, %33 : tensor<3x3xf32>
%36 = stablehlo.add %6, %11 : tensor<3x3xf32>
%37 = stablehlo.negate %36 : tensor<3x3xf32>
%38 = stablehlo.exponential %37 : tensor<3x3xf32>
%cst_6 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
%39 = stablehlo.broadcast_in_dim %cst_6, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%40 = stablehlo.add %39, %38 : tensor<3x3xf32>
%cst_7 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
%41 = stablehlo.broadcast_in_dim %cst_7, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%42 = stablehlo.divide %41, %40 : tensor<3x3xf32>
%cst_8 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
%43 = stablehlo.broadcast_in_dim %cst_8, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%44 = stablehlo.subtract %43, %42 : tensor<3x3xf32>
%45 = stablehlo.multiply %42, %44 : tensor<3x3xf32>
%46 = stablehlo.multiply %28, %arg3 : tensor<3x3xf32>
%47 = stablehlo.multiply %18, %33 : tensor<3x3xf32>
%48 = stablehlo.add %46, %47 : tensor<3x3xf32>
%49 = stablehlo.tanh %48 : tensor<3x3xf32>
%cst_9 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
%50 = stablehlo.broadcast_in_dim %cst_9, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%51 = stablehlo.subtract %50, %49 : tensor<3x3xf32>
%52 = stablehlo.multiply %42, %49 : tensor<3x3xf32>
return %48, %52, %52, %arg4, %21, %31, %33, %35, %45, %arg3, %28, %18, %49, %51, %42 : tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>
}
func.func private @dynamic_update_index_in_dim(%arg0: tensor<4x3x3xf32>, %arg1: tensor<3x3xf32>, %arg2: tensor<i32>) -> tensor<4x3x3xf32> {
%0 = stablehlo.broadcast_in_dim %arg1, dims = [1, 2] : (tensor<3x3xf32>) -> tensor<1x3x3xf32>
%c = stablehlo.constant dense<0> : tensor<i32>
%c_0 = stablehlo.constant dense<0> : tensor<i32>
%1 = stablehlo.dynamic_update_slice %arg0, %0, %arg2, %c, %c_0 : (tensor<4x3x3xf32>, tensor<1x3x3xf32>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<4x3x3xf32>
return %1 : tensor<4x3x3xf32>
}
func.func private @take_along_axis(%arg0: tensor<3x1xi32>) -> tensor<3x1x1xi32> {
%c = stablehlo.constant dense<0> : tensor<i32>
%0 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<3x1xi32>
%1 = stablehlo.compare LT, %arg0, %0, SIGNED : (tensor<3x1xi32>, tensor<3x1xi32>) -> tensor<3x1xi1>
%c_0 = stablehlo.constant dense<3> : tensor<i32>
%2 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i32>) -> tensor<3x1xi32>
%3 = stablehlo.add %arg0, %2 : tensor<3x1xi32>
%4 = stablehlo.select %1, %3, %arg0 : tensor<3x1xi1>, tensor<3x1xi32>
%5 = stablehlo.reshape %4 : (tensor<3x1xi32>) -> tensor<3x1x1xi32>
return %5 : tensor<3x1x1xi32>
}
func.func private @_take(%arg0: tensor<i32>) -> tensor<1xi32> {
%c = stablehlo.constant dense<0> : tensor<i32>
%0 = stablehlo.compare LT, %arg0, %c, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
%c_0 = stablehlo.constant dense<1> : tensor<i32>
%1 = stablehlo.add %arg0, %c_0 : tensor<i32>
%2 = call @_where(%0, %1, %arg0) : (tensor<i1>, tensor<i32>, tensor<i32>) -> tensor<i32>
%3 = stablehlo.broadcast_in_dim %2, dims = [] : (tensor<i32>) -> tensor<1xi32>
return %3 : tensor<1xi32>
}
func.func private @_where(%arg0: tensor<i1>, %arg1: tensor<i32>, %arg2: tensor<i32>) -> tensor<i32> {
%0 = stablehlo.select %arg0, %arg1, %arg2 : tensor<i1>, tensor<i32>
return %0 : tensor<i32>
}
func.func private @_take_0(%arg0: tensor<1xi32>, %arg1: tensor<3xf32>) -> tensor<3x1xf32> {
%cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<3x1xf32>
%1 = "stablehlo.scatter"(%0, %arg0, %arg1) <{indices_are_sorted = false, scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [0], inserted_window_dims = [1], scatter_dims_to_operand_dims = [1]>, unique_indices = false}> ({
^bb0(%arg2: tensor<f32>, %arg3: tensor<f32>):
%2 = stablehlo.add %arg2, %arg3 : tensor<f32>
stablehlo.return %2 : tensor<f32>
}) : (tensor<3x1xf32>, tensor<1xi32>, tensor<3xf32>) -> tensor<3x1xf32>
return %1 : tensor<3x1xf32>
}
func.func private @take_along_axis_1(%arg0: tensor<3x1x1xi32>, %arg1: tensor<3x1xf32>) -> tensor<3x3xf32> {
%cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
%1 = "stablehlo.scatter"(%0, %arg0, %arg1) <{indices_are_sorted = false, scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [1], input_batching_dims = [0], scatter_indices_batching_dims = [0], scatter_dims_to_operand_dims = [1], index_vector_dim = 2>, unique_indices = false}> ({
^bb0(%arg2: tensor<f32>, %arg3: tensor<f32>):
%2 = stablehlo.add %arg2, %arg3 : tensor<f32>
stablehlo.return %2 : tensor<f32>
}) : (tensor<3x3xf32>, tensor<3x1x1xi32>, tensor<3x1xf32>) -> tensor<3x3xf32>
return %1 : tensor<3x3xf32>
}
func.func private @dynamic_index_in_dim_2(%arg0: tensor<4x3x3xf32>, %arg1: tensor<i32>) -> tensor<3x3xf32> {
%c = stablehlo.constant dense<0> : tensor<i32>
%c_0 = stablehlo.constant dense<0> : tensor<i32>
%0 = stablehlo.dynamic_slice %arg0, %arg1, %c, %c_0, sizes = [1, 3, 3] : (tensor<4x3x3xf32>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<1x3x3xf32>
%1 = stablehlo.reshape %0 : (tensor<1x3x3xf32>) -> tensor<3x3xf32>
return %1 : tensor<3x3xf32>
}
func.func private @closed_call_3(%arg0: tensor<3x12xf32>, %arg1: tensor<3x3xf32>, %arg2: tensor<3x3xf32>, %arg3: tensor<3x3xf32>, %arg4: tensor<3x3xf32>, %arg5: tensor<3xf32>, %arg6: tensor<3xf32>, %arg7: tensor<3xf32>, %arg8: tensor<3xf32>, %arg9: tensor<2x3xf32>, %arg10: tensor<2x3xf32>, %arg11: tensor<2x3xf32>, %arg12: tensor<2x3xf32>, %arg13: tensor<3x3xf32>, %arg14: tensor<3x3xf32>, %arg15: tensor<3x3xf32>, %arg16: tensor<3x3xf32>, %arg17: tensor<3x2xf32>, %arg18: tensor<3x3xf32>, %arg19: tensor<3x3xf32>, %arg20: tensor<3x3xf32>, %arg21: tensor<3x3xf32>, %arg22: tensor<3x3xf32>, %arg23: tensor<3x3xf32>, %arg24: tensor<3x3xf32>, %arg25: tensor<3x3xf32>, %arg26: tensor<3x3xf32>, %arg27: tensor<3x3xf32>, %arg28: tensor<3x3xf32>) -> (tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>) {
%0 = stablehlo.add %arg14, %arg15 : tensor<3x3xf32>
%1 = stablehlo.multiply %arg28, %0 : tensor<3x3xf32>
%2 = stablehlo.multiply %0, %arg26 : tensor<3x3xf32>
%3 = stablehlo.multiply %1, %arg27 : tensor<3x3xf32>
%4 = stablehlo.add %arg13, %3 : tensor<3x3xf32>
%5 = stablehlo.multiply %3, %arg26 : tensor<3x3xf32>
%6 = stablehlo.add %4, %5 : tensor<3x3xf32>
%7 = stablehlo.multiply %arg25, %6 : tensor<3x3xf32>
%8 = stablehlo.multiply %6, %arg20 : tensor<3x3xf32>
%9 = stablehlo.multiply %arg24, %6 : tensor<3x3xf32>
%10 = stablehlo.multiply %6, %arg23 : tensor<3x3xf32>
%11 = stablehlo.multiply %2, %arg22 : tensor<3x3xf32>
%12 = stablehlo.multiply %7, %arg21 : tensor<3x3xf32>
%13 = stablehlo.multiply %12, %arg20 : tensor<3x3xf32>
%14 = stablehlo.add %12, %13 : tensor<3x3xf32>
%15 = stablehlo.multiply %10, %arg19 : tensor<3x3xf32>
%16 = stablehlo.multiply %8, %arg18 : tensor<3x3xf32>
%17 = stablehlo.concatenate %16, %15, %14, %11, dim = 1 : (tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x12xf32>
%18 = stablehlo.dot_general %17, %arg17, contracting_dims = [0] x [0], precision = [DEFAULT, DEFAULT] : (tensor<3x12xf32>, tensor<3x2xf32>) -> tensor<12x2xf32>
%19 = stablehlo.transpose %18, dims = [1, 0] : (tensor<12x2xf32>) -> tensor<2x12xf32>
%20 = stablehlo.slice %19 [0:2, 0:3] : (tensor<2x12xf32>) -> tensor<2x3xf32>
%21 = stablehlo.slice %19 [0:2, 3:6] : (tensor<2x12xf32>) -> tensor<2x3xf32>
%22 = stablehlo.slice %19 [0:2, 6:9] : (tensor<2x12xf32>) -> tensor<2x3xf32>
%23 = stablehlo.slice %19 [0:2, 9:12] : (tensor<2x12xf32>) -> tensor<2x3xf32>
%24 = stablehlo.add %arg9, %20 : tensor<2x3xf32>
%25 = stablehlo.add %arg10, %21 : tensor<2x3xf32>
%26 = stablehlo.add %arg11, %22 : tensor<2x3xf32>
%27 = stablehlo.add %arg12, %23 : tensor<2x3xf32>
%28 = stablehlo.concatenate %16, %15, %14, %11, dim = 1 : (tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x12xf32>
%cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%29 = stablehlo.reduce(%28 init: %cst) applies stablehlo.add across dimensions = [0] : (tensor<3x12xf32>, tensor<f32>) -> tensor<12xf32>
%30 = stablehlo.reshape %29 : (tensor<12xf32>) -> tensor<1x12xf32>
%31 = stablehlo.reshape %30 : (tensor<1x12xf32>) -> tensor<12xf32>
%32 = stablehlo.dot_general %28, %arg16, contracting_dims = [0] x [0], precision = [DEFAULT, DEFAULT] : (tensor<3x12xf32>, tensor<3x3xf32>) -> tensor<12x3xf32>
%33 = stablehlo.transpose %32, dims = [1, 0] : (tensor<12x3xf32>) -> tensor<3x12xf32>
%34 = stablehlo.dot_general %28, %arg0, contracting_dims = [1] x [1], precision = [DEFAULT, DEFAULT] : (tensor<3x12xf32>, tensor<3x12xf32>) -> tensor<3x3xf32>
%35 = stablehlo.slice %31 [0:3] : (tensor<12xf32>) -> tensor<3xf32>
%36 = stablehlo.slice %31 [3:6] : (tensor<12xf32>) -> tensor<3xf32>
%37 = stablehlo.slice %31 [6:9] : (tensor<12xf32>) -> tensor<3xf32>
%38 = stablehlo.slice %31 [9:12] : (tensor<12xf32>) -> tensor<3xf32>
%39 = stablehlo.add %arg5, %35 : tensor<3xf32>
%40 = stablehlo.add %arg6, %36 : tensor<3xf32>
%41 = stablehlo.add %arg7, %37 : tensor<3xf32>
%42 = stablehlo.add %arg8, %38 : tensor<3xf32>
%43 = stablehlo.slice %33 [0:3, 0:3] : (tensor<3x12xf32>) -> tensor<3x3xf32>
%44 = stablehlo.slice %33 [0:3, 3:6] : (tensor<3x12xf32>) -> tensor<3x3xf32>
%45 = stablehlo.slice %33 [0:3, 6:9] : (tensor<3x12xf32>) -> tensor<3x3xf32>
%46 = stablehlo.slice %33 [0:3, 9:12] : (tensor<3x12xf32>) -> tensor<3x3xf32>
%47 = stablehlo.add %arg1, %43 : tensor<3x3xf32>
%48 = stablehlo.add %arg2, %44 : tensor<3x3xf32>
%49 = stablehlo.add %arg3, %45 : tensor<3x3xf32>
%50 = stablehlo.add %arg4, %46 : tensor<3x3xf32>
return %47, %48, %49, %50, %39, %40, %41, %42, %24, %25, %26, %27, %9, %34 : tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>
}
func.func private @_where_4(%arg0: tensor<i1>, %arg1: tensor<f32>, %arg2: tensor<f32>) -> tensor<f32> {
%0 = stablehlo.convert %arg1 : tensor<f32>
%1 = stablehlo.select %arg0, %0, %arg2 : tensor<i1>, tensor<f32>
return %1 : tensor<f32>
}
}
