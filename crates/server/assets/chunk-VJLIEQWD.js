var n={get:e=>localStorage.getItem(`weft.${e}`)??void 0,set(e,t){try{t===void 0?localStorage.removeItem(`weft.${e}`):localStorage.setItem(`weft.${e}`,t)}catch(o){console.warn(o)}}};export{n as a};
