// weft-ui/compiler for Node and edge runtimes, loaded on import.

import { initSync } from "../generated/compiler.js";
// The build makes this the file's bytes, or the runtime's compiled module.
import module from "../generated/compiler_bg.wasm";

initSync({ module: module as unknown as WebAssembly.Module });

export * from "./compiler.ts";
