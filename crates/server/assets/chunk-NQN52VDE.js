var C=class n{static __wrap(e){let t=Object.create(n.prototype);return t.__wbg_ptr=e,R.register(t,t.__wbg_ptr,t),t}__destroy_into_raw(){let e=this.__wbg_ptr;return this.__wbg_ptr=0,R.unregister(this),e}free(){let e=this.__destroy_into_raw();o.__wbg_core_free(e,0)}another(){let e=o.core_another(this.__wbg_ptr);return n.__wrap(e)}answer(e,t){let r=+e,i=m(t,o.__wbindgen_export,o.__wbindgen_export2),s=_;o.core_answer(this.__wbg_ptr,r,i,s)}catalogs(){let e,t;try{let s=o.__wbindgen_add_to_stack_pointer(-16)>>>0;o.core_catalogs(s,this.__wbg_ptr);var r=l().getInt32(s+0,!0),i=l().getInt32(s+4,!0);return e=r,t=i,g(r,i)}finally{o.__wbindgen_add_to_stack_pointer(16),o.__wbindgen_export3(e,t,1)}}close(){o.core_close(this.__wbg_ptr)}decompile(e,t){let r,i;try{let c=o.__wbindgen_add_to_stack_pointer(-16)>>>0,d=+t,p=m(e,o.__wbindgen_export,o.__wbindgen_export2),u=_;o.core_decompile(c,this.__wbg_ptr,p,u,d);var s=l().getInt32(c+0,!0),a=l().getInt32(c+4,!0);return r=s,i=a,g(s,a)}finally{o.__wbindgen_add_to_stack_pointer(16),o.__wbindgen_export3(r,i,1)}}fail(e,t){let r=+e,i=m(t,o.__wbindgen_export,o.__wbindgen_export2),s=_;o.core_fail(this.__wbg_ptr,r,i,s)}forModel(e){let t,r;try{let u=o.__wbindgen_add_to_stack_pointer(-16)>>>0,f=m(e,o.__wbindgen_export,o.__wbindgen_export2),h=_;o.core_forModel(u,this.__wbg_ptr,f,h);var i=l().getInt32(u+0,!0),s=l().getInt32(u+4,!0),a=l().getInt32(u+8,!0),c=l().getInt32(u+12,!0),d=i,p=s;if(c)throw d=0,p=0,y(a);return t=d,r=p,g(d,p)}finally{o.__wbindgen_add_to_stack_pointer(16),o.__wbindgen_export3(t,r,1)}}grammar(e,t){let r,i;try{let f=o.__wbindgen_add_to_stack_pointer(-16)>>>0,h=+t,oe=m(e,o.__wbindgen_export,o.__wbindgen_export2),ie=_;o.core_grammar(f,this.__wbg_ptr,oe,ie,h);var s=l().getInt32(f+0,!0),a=l().getInt32(f+4,!0),c=l().getInt32(f+8,!0),d=l().getInt32(f+12,!0),p=s,u=a;if(d)throw p=0,u=0,y(c);return r=p,i=u,g(p,u)}finally{o.__wbindgen_add_to_stack_pointer(16),o.__wbindgen_export3(r,i,1)}}macroNames(){try{let i=o.__wbindgen_add_to_stack_pointer(-16)>>>0;o.core_macroNames(i,this.__wbg_ptr);var e=l().getInt32(i+0,!0),t=l().getInt32(i+4,!0),r=P(e,t);return o.__wbindgen_export3(e,t*4,4),r}finally{o.__wbindgen_add_to_stack_pointer(16)}}constructor(e,t){try{let a=o.__wbindgen_add_to_stack_pointer(-16)>>>0,c,d,p,u;try{c=le(e,o.__wbindgen_export),d=_,p=m(t,o.__wbindgen_export,o.__wbindgen_export2),u=_}catch(f){if(p&&o.__wbindgen_export3(p,u*1,1),c){for(let h=0;h<d;h++)j(l().getUint32(c+4*h,!0));o.__wbindgen_export3(c,d*4,4)}throw f}o.core_new(a,c,d,p,u);var r=l().getInt32(a+0,!0),i=l().getInt32(a+4,!0),s=l().getInt32(a+8,!0);if(s)throw y(i);return this.__wbg_ptr=r,R.register(this,this.__wbg_ptr,this),this}finally{o.__wbindgen_add_to_stack_pointer(16)}}observe(e){let t,r;try{let a=o.__wbindgen_add_to_stack_pointer(-16)>>>0,c=m(e,o.__wbindgen_export,o.__wbindgen_export2),d=_;o.core_observe(a,this.__wbg_ptr,c,d);var i=l().getInt32(a+0,!0),s=l().getInt32(a+4,!0);return t=i,r=s,g(i,s)}finally{o.__wbindgen_add_to_stack_pointer(16),o.__wbindgen_export3(t,r,1)}}output(){let e,t;try{let s=o.__wbindgen_add_to_stack_pointer(-16)>>>0;o.core_output(s,this.__wbg_ptr);var r=l().getInt32(s+0,!0),i=l().getInt32(s+4,!0);return e=r,t=i,g(r,i)}finally{o.__wbindgen_add_to_stack_pointer(16),o.__wbindgen_export3(e,t,1)}}prompt(){let e,t;try{let s=o.__wbindgen_add_to_stack_pointer(-16)>>>0;o.core_prompt(s,this.__wbg_ptr);var r=l().getInt32(s+0,!0),i=l().getInt32(s+4,!0);return e=r,t=i,g(r,i)}finally{o.__wbindgen_add_to_stack_pointer(16),o.__wbindgen_export3(e,t,1)}}readBytes(e,t){let r=+t,i=ce(e,o.__wbindgen_export),s=_;return o.core_readBytes(this.__wbg_ptr,i,s,r)!==0}readText(e,t){let r=+t,i=m(e,o.__wbindgen_export,o.__wbindgen_export2),s=_;return o.core_readText(this.__wbg_ptr,i,s,r)!==0}relay(e){try{let i=o.__wbindgen_add_to_stack_pointer(-16)>>>0,s=m(e,o.__wbindgen_export,o.__wbindgen_export2),a=_;o.core_relay(i,this.__wbg_ptr,s,a);var t=l().getInt32(i+0,!0),r=l().getInt32(i+4,!0);if(r)throw y(t)}finally{o.__wbindgen_add_to_stack_pointer(16)}}restore(e){try{let i=o.__wbindgen_add_to_stack_pointer(-16)>>>0,s=m(e,o.__wbindgen_export,o.__wbindgen_export2),a=_;o.core_restore(i,this.__wbg_ptr,s,a);var t=l().getInt32(i+0,!0),r=l().getInt32(i+4,!0);if(r)throw y(t)}finally{o.__wbindgen_add_to_stack_pointer(16)}}save(){let e,t;try{let s=o.__wbindgen_add_to_stack_pointer(-16)>>>0;o.core_save(s,this.__wbg_ptr);var r=l().getInt32(s+0,!0),i=l().getInt32(s+4,!0);return e=r,t=i,g(r,i)}finally{o.__wbindgen_add_to_stack_pointer(16),o.__wbindgen_export3(e,t,1)}}screen(){let e,t;try{let s=o.__wbindgen_add_to_stack_pointer(-16)>>>0;o.core_screen(s,this.__wbg_ptr);var r=l().getInt32(s+0,!0),i=l().getInt32(s+4,!0);return e=r,t=i,g(r,i)}finally{o.__wbindgen_add_to_stack_pointer(16),o.__wbindgen_export3(e,t,1)}}skills(){let e,t;try{let s=o.__wbindgen_add_to_stack_pointer(-16)>>>0;o.core_skills(s,this.__wbg_ptr);var r=l().getInt32(s+0,!0),i=l().getInt32(s+4,!0);return e=r,t=i,g(r,i)}finally{o.__wbindgen_add_to_stack_pointer(16),o.__wbindgen_export3(e,t,1)}}snapshot(){let e,t;try{let s=o.__wbindgen_add_to_stack_pointer(-16)>>>0;o.core_snapshot(s,this.__wbg_ptr);var r=l().getInt32(s+0,!0),i=l().getInt32(s+4,!0);return e=r,t=i,g(r,i)}finally{o.__wbindgen_add_to_stack_pointer(16),o.__wbindgen_export3(e,t,1)}}sourceOf(e,t){let r,i;try{let c=o.__wbindgen_add_to_stack_pointer(-16)>>>0,d,p,u,f;try{d=m(e,o.__wbindgen_export,o.__wbindgen_export2),p=_,u=m(t,o.__wbindgen_export,o.__wbindgen_export2),f=_}catch(h){throw u&&o.__wbindgen_export3(u,f*1,1),d&&o.__wbindgen_export3(d,p*1,1),h}o.core_sourceOf(c,this.__wbg_ptr,d,p,u,f);var s=l().getInt32(c+0,!0),a=l().getInt32(c+4,!0);return r=s,i=a,g(s,a)}finally{o.__wbindgen_add_to_stack_pointer(16),o.__wbindgen_export3(r,i,1)}}validate(e){let t,r;try{let a=o.__wbindgen_add_to_stack_pointer(-16)>>>0,c=m(e,o.__wbindgen_export,o.__wbindgen_export2),d=_;o.core_validate(a,this.__wbg_ptr,c,d);var i=l().getInt32(a+0,!0),s=l().getInt32(a+4,!0);return t=i,r=s,g(i,s)}finally{o.__wbindgen_add_to_stack_pointer(16),o.__wbindgen_export3(t,r,1)}}};Symbol.dispose&&(C.prototype[Symbol.dispose]=C.prototype.free);function W(){try{let r=o.__wbindgen_add_to_stack_pointer(-16)>>>0;o.formats(r);var n=l().getInt32(r+0,!0),e=l().getInt32(r+4,!0),t=P(n,e);return o.__wbindgen_export3(n,e*4,4),t}finally{o.__wbindgen_add_to_stack_pointer(16)}}function se(){return{__proto__:null,"./compiler_bg.js":{__proto__:null,__wbg___wbindgen_string_get_034cf9622094c65b:function(e,t){let r=J(t),i=typeof r=="string"?r:void 0;var s=ae(i)?0:m(i,o.__wbindgen_export,o.__wbindgen_export2),a=_;l().setInt32((e>>>0)+4,a,!0),l().setInt32((e>>>0)+0,s,!0)},__wbg___wbindgen_throw_5fdf39e2e70b75b3:function(e,t){throw new Error(g(e,t))},__wbindgen_generic_0000000000000001:function(e,t){let r=g(e,t);return D(r)},__wbindgen_object_drop_ref:function(e){y(e)}}}}var R=typeof FinalizationRegistry>"u"?{register:()=>{},unregister:()=>{}}:new FinalizationRegistry(n=>o.__wbg_core_free(n,1));function D(n){$===w.length&&w.push(w.length+1);let e=$;return $=w[e],w[e]=n,e}function j(n){n<1028||(w[n]=$,$=n)}function P(n,e){n=n>>>0;let t=l(),r=[];for(let i=n;i<n+4*e;i+=4)r.push(y(t.getUint32(i,!0)));return r}var b=null;function l(){return(b===null||b.buffer.detached===!0||b.buffer.detached===void 0&&b.buffer!==o.memory.buffer)&&(b=new DataView(o.memory.buffer)),b}function g(n,e){if(n=n>>>0,e<=12){let t=k(),r=n+e,i="",s=n;for(;s+4<=r;s+=4){let a=t[s],c=t[s+1],d=t[s+2],p=t[s+3];if((a|c|d|p)>127)break;i+=String.fromCharCode(a,c,d,p)}for(;s<r&&!(t[s]>127);s++)i+=String.fromCharCode(t[s]);if(s===r)return i}return pe(k().subarray(n,n+e))}var T=null;function k(){return(T===null||T.byteLength===0)&&(T=new Uint8Array(o.memory.buffer)),T}function J(n){return w[n]}var w=new Array(1024).fill(void 0);w.push(void 0,null,!0,!1);var $=w.length;function ae(n){return n==null}function ce(n,e){let t=e(n.length*1,1)>>>0;return k().set(n,t/1),_=n.length,t}function le(n,e){let t=e(n.length*4,4)>>>0,r=l();for(let i=0;i<n.length;i++)r.setUint32(t+4*i,D(n[i]),!0);return _=n.length,t}function m(n,e,t){if(t===void 0){let c=O.encode(n),d=e(c.length,1)>>>0;return k().subarray(d,d+c.length).set(c),_=c.length,d}let r=n.length,i=e(r,1)>>>0,s=k(),a=0;for(;a<r;a++){let c=n.charCodeAt(a);if(c>127)break;s[i+a]=c}if(a!==r){a!==0&&(n=n.slice(a)),i=t(i,r,r=a+n.length*3,1)>>>0;let c=k().subarray(i+a,i+r),d=O.encodeInto(n,c);a+=d.written,i=t(i,r,a,1)>>>0}return _=a,i}function y(n){let e=J(n);return j(n),e}var I=new TextDecoder("utf-8",{ignoreBOM:!0});I.decode();var de=2146435072,A=0;function pe(n){return A+=n.length,A>=de&&(I=new TextDecoder("utf-8",{ignoreBOM:!0}),I.decode(),A=n.length),I.decode(n)}var O=new TextEncoder;"encodeInto"in O||(O.encodeInto=function(n,e){let t=O.encode(n);return e.set(t),{read:n.length,written:t.length}});var _=0,ue,_e,o;function ge(n,e){return _e=n,o=n.exports,ue=e,b=null,T=null,o}async function me(n,e){if(typeof Response=="function"&&n instanceof Response){if(!n.ok)throw new Error(`failed to fetch Wasm: ${n.status} ${n.statusText} fetching '${n.url}'`);if(typeof WebAssembly.instantiateStreaming=="function")try{return await WebAssembly.instantiateStreaming(n,e)}catch(i){if(t(n.type)&&n.headers.get("Content-Type")!=="application/wasm")console.warn("`WebAssembly.instantiateStreaming` failed because your server does not serve Wasm with `application/wasm` MIME type. Falling back to `WebAssembly.instantiate` which is slower. Original error:\n",i);else throw i}let r=await n.arrayBuffer();return await WebAssembly.instantiate(r,e)}else{let r=await WebAssembly.instantiate(n,e);return r instanceof WebAssembly.Instance?{instance:r,module:n}:r}function t(r){switch(r){case"basic":case"cors":case"default":return!0}return!1}}var S;async function N(n){return o!==void 0?o:(S===void 0&&(S=fe(n),S.catch(()=>{S=void 0})),S)}async function fe(n){n!==void 0&&(Object.getPrototypeOf(n)===Object.prototype?{module_or_path:n}=n:console.warn("using deprecated parameters for the initialization function; pass a single object instead")),n===void 0&&(n=new URL("compiler_bg.wasm",import.meta.url));let e=se();(typeof n=="string"||typeof Request=="function"&&n instanceof Request||typeof URL=="function"&&n instanceof URL)&&(n=fetch(n));let{instance:t,module:r}=await me(await n,e);return ge(t,r)}var B=class extends Error{name="WeftError";diagnostic;constructor(e){super(`${e.message}
  hint: ${e.hint}`),this.diagnostic=e}},L;async function he(n){L??=N(n===void 0?void 0:{module_or_path:n}),await L}function U(){return W()}var v=n=>typeof n=="string"?n:JSON.stringify(n),q=new TextEncoder,M=new Uint8Array(65536),we=n=>n.length*3>M.length?q.encode(n):M.subarray(0,q.encodeInto(n,M).written);function E(n){try{return n()}catch(e){throw typeof e=="string"?new B(JSON.parse(e)):e}}var x=class n{#r;#o;#i;#t=new Map;#s;#a;#c="";constructor(e={}){if(e instanceof n){this.#r=e.#e.another(),this.#o=e.#o,this.#i=e.#i,this.#s=e.#s;return}let{catalogs:t=[],macros:r=[],macroTimeoutMs:i,onMacroError:s,...a}=e;for(let[p,u]of Object.entries({catalogs:t,macros:r}))if(!Array.isArray(u))throw new TypeError(`\`${p}\` must be a list, even of one`);if("catalog"in a)throw new TypeError("the option is `catalogs`, and takes a list");let c=r.map(p=>typeof p=="string"?{text:p}:{text:p.declaration,function:!0});this.#r=E(()=>new C(t.map(v),JSON.stringify({...a,macros:c}))),this.#o={macroTimeoutMs:i,onMacroError:s},this.#s=r.length>0;let d=this.#e.macroNames().map((p,u)=>[p,r[u]]);this.#i=new Map(d.filter(p=>typeof p[1]=="object"))}push(e){return this.#d(e,!1)}finish(e=""){return this.#d(e,!0)}async compile(e=""){return[...this.finish(e),...await this.#l()]}transform(){let e=(r,i)=>{for(let s of r)i.enqueue(s)},t={start:r=>{this.#a=()=>{try{e(this.#n(),r)}catch{this.abort()}}},transform:(r,i)=>e(this.push(r),i),flush:async r=>{e(this.finish(),r),e(await this.#l(),r),this.#a=void 0},cancel:()=>this.abort()};return new TransformStream(t)}abort(){this.#a=void 0,this.#c="";for(let e of this.#t.keys())e.abort();this.#t.clear(),this.#e.close()}async send(e){return E(()=>this.#e.relay(v(e))),[...this.#n(),...await this.#l()]}observe(e){return JSON.parse(this.#e.observe(v(e)))}snapshot(){return JSON.parse(this.#e.snapshot())}screen(){return this.#e.screen()}forModel(e){return JSON.parse(E(()=>this.#e.forModel(v(e))))}save(){return this.#e.save()}restore(e){E(()=>this.#e.restore(v(e)))}sourceOf(e,t){return JSON.parse(this.#e.sourceOf(e,t))}prompt(){return this.#e.prompt()}grammar(e="gbnf",t=!1){return E(()=>this.#e.grammar(e,t))}skills(){return JSON.parse(this.#e.skills())}catalogs(){return JSON.parse(this.#e.catalogs())}decompile(e,t=!1){return JSON.parse(this.#e.decompile(v(e),t))}validate(e){return JSON.parse(this.#e.validate(v(e)))}dispose(){this.#t.size>0&&this.abort(),this.#r?.free(),this.#r=void 0}get#e(){if(!this.#r)throw new Error("this compiler has been disposed");return this.#r}#d(e,t){if(typeof e=="string"||e==null)return this.#p(e??"",t)?this.#n():[];if(!ArrayBuffer.isView(e))throw new TypeError("a chunk is a string or a Uint8Array: pass the model's text");return this.#e.readBytes(e,t)?this.#n():[]}#p(e,t){let r=this.#c+e,i=!t&&(r.charCodeAt(r.length-1)&64512)===55296,s=i?r.slice(0,-1):r;return this.#c=i?r.slice(-1):"",s.length<256?this.#e.readText(s,t):this.#e.readBytes(we(s),t)}#n(){let e=JSON.parse(this.#e.output());if(!this.#s)return e;let t=e.filter(r=>"call"in r);for(let{call:r}of t)this.#u(r);if(t.length>0)return this.#n();for(let r of e)"error"in r&&(this.#o.onMacroError??console.error)(r.error);return e.filter(r=>!("error"in r))}#u({id:e,name:t,arguments:r}){let i=new AbortController,s=c=>this.#e.answer(e,JSON.stringify(c)??"null"),a=c=>this.#e.fail(e,String(c));try{let c=this.#i.get(t)?.run(r,{signal:i.signal});typeof c?.then!="function"?s(c):this.#_(c,i,s,a)}catch(c){a(c)}}#_(e,t,r,i){let s=this.#o.macroTimeoutMs??3e4,a=setTimeout(()=>t.abort(`it gave no answer in ${s} ms`),Math.min(s,2**31-1)),c=new Promise((p,u)=>{t.signal.addEventListener("abort",()=>u(t.signal.reason))}),d=Promise.race([e,c]).then(p=>this.#t.has(t)&&r(p)).catch(p=>this.#t.has(t)&&i(p)).then(()=>{clearTimeout(a),this.#t.delete(t)&&this.#a?.()});this.#t.set(t,d)}async#l(){let e=[];for(;this.#t.size>0;)await Promise.race(this.#t.values()),e.push(...this.#n());return e}};var We=U;function F(n){return{prose:n.map(e=>"text"in e?e.text:"").join(""),messages:n.flatMap(e=>"message"in e?[e.message]:[]),diagnostics:n.flatMap(e=>"diagnostic"in e?[e.diagnostic]:[])}}function De(n){let e=new x(n);return{push:t=>F(e.push(t)),finish(t=""){let r=F(e.finish(t));return e.dispose(),r}}}function je(n,e){let t=new x(e),r=F(t.finish(n)),i=new Map;for(let{createSurface:s}of t.snapshot()){let{surfaceId:a="",components:c=[]}=s??{};for(let{id:d}of c)i.set(`${a}
${d}`,t.sourceOf(a,d)?.line)}return t.dispose(),{...r,lineOf:(s,a)=>i.get(`${s}
${a}`)}}function Pe(n){let e=new x({catalogs:n}),t=e.catalogs();return e.dispose(),t.flatMap(({components:r={}})=>Object.keys(r))}function Je(n,e){let t=new x(e),{text:r}=t.decompile(n);return t.dispose(),r}var G=`There are tables free on Friday evening.
<a2ui>
root = Card(Column([Text("## Book a table"), intro, Row([day, guests]), time, email, cake, words, book]))
intro = Text("We hold a table for 15 minutes.", "caption")
day = DateTimeInput($/day, true, label="Day")
guests = Select("Guests", ["2 people", "3 people", "4 people", "6 people"], $/guests)
time = ChoicePicker("Time", _, ["18:00", "18:30", "19:30", "21:00"], $/time, "chips")
email = TextField("Email", $/email, "you@example.com", ?email("Enter a valid email address"))
cake = Switch("It's a birthday", $/birthday)
words = Show($/birthday, [TextField("Words on the cake", $/words)])
book = Button(Text("Reserve"), "primary", reserve, ?email($/email, "Add your email first"))
reserve = Event("reserve", {day: $/day, guests: $/guests, time: $/time, email: $/email, words: $/words})
$/day = "2027-03-12"
$/guests = "4 people"
$/time = ["19:30"]
</a2ui>
`;var V=`<a2ui>
root = Card(Column([Text("## How was your stay?"), stars, liked, more, Row([send, skip])]))
stars = Rating($/stars, "Overall", true)
liked = ChoicePicker("What stood out?", "multipleSelection", ["Location", "Breakfast", "Quiet", "Staff"], $/liked, "chips")
more = TextField("Anything else?", $/more, variant="longText")
send = Button(Text("Send"), "primary", Event("review", {stars: $/stars, liked: $/liked, more: $/more}))
skip = Button(Text("Not now"), "borderless", Event("skip"))
$/stars = 4
$/liked = ["Location", "Staff"]
</a2ui>
`;var H=`You are checked in.
<a2ui>
root = Card(Column([head, route, Divider(), Row([Stat("Gate", "B14"), Stat("Seat", "21A")]), note]))
head = Row([Text("Friday 12 March", "caption"), Badge("Boards at 09:05", "info")], "spaceBetween")
route = Row([from, Column([Icon("arrowForward"), Text("2 h 50 min", "caption")], align="center"), to], "spaceBetween", "center")
from = Column([Text("# AMS"), Text("Amsterdam 09:40", "caption")])
to = Column([Text("# LIS"), Text("Lisbon 11:30", "caption")], align="end")
note = Callout("Security takes about 20 minutes this morning.")
</a2ui>
`;var z=`Checkout slowed down right after the 14:05 deploy.
<a2ui>
root = Card(Column([head, alert, chart, details, actions]))
head = Row([Text("## Checkout is slow"), Badge("Severity 2", "danger")], "spaceBetween")
alert = Callout("Release 4.18 added a query with no index.", "warning", "Likely cause")
chart = Chart($/latency, "line", "Latency", "ms")
$/latency = [
  {time: "13:50", median: 110, p95: 240}, {time: "13:55", median: 120, p95: 260},
  {time: "14:00", median: 115, p95: 235}, {time: "14:05", median: 190, p95: 620},
  {time: "14:10", median: 340, p95: 1180}, {time: "14:15", median: 360, p95: 1090},
  {time: "14:20", median: 390, p95: 1260}
]
details = Accordion([{title: "Suggested fix", child: fix, open: true}, {title: "Who is affected", child: impact}])
fix = Code("CREATE INDEX CONCURRENTLY carts_by_user\\n  ON carts (user_id)\\n  WHERE state = 'open';", "sql")
impact = Facts({Regions: "Europe, Asia", "Failed checkouts": 312})
actions = Row([Button(Text("Roll back"), "primary", Event("rollBack", {to: "4.17"})), Link("Runbook", "https://example.com/runbook")])
</a2ui>
`;var Y=`Your parcel is on the van and should arrive today.
<a2ui>
root = Card(Column([head, steps, Divider(), history, actions]))
head = Row([Column([Text("Order 48213", "caption"), Text("### Arrives by 16:30")]), Badge("On time", "success")], "spaceBetween")
steps = Steps(["Ordered", "Packed", "On the way", "Delivered"], 3)
history = Timeline([
  {title: "Out for delivery", time: "Today 08:12", text: "Eleven stops before yours"},
  {title: "Reached the local depot", time: "Today 04:40", tone: "neutral"},
  {title: "Left the warehouse", time: "Tue 18:05", tone: "neutral"}
])
actions = Row([Button(Text("Leave with a neighbour"), "primary", Event("redirect")), Button(Text("Change day"), action=Event("reschedule"))])
</a2ui>
`;var K=`For a team of eight, Team is the best fit.
<a2ui>
root = Column([Text("## Choose a plan"), Grid(_template($/plans, plan), 3), Switch("Bill yearly and save 20%", $/yearly)])
plan = Card(Column([name, Stat("Per seat, a month", $price), Facts($has), choose]))
name = Row([Text(formatString("### \${name}")), Show($best, [Badge("Best fit", "info")])], "spaceBetween")
choose = Button(Text("Choose"), action=Event("choose", {plan: $name, yearly: $/yearly}))
$/plans = [
  {name: "Solo", price: "$0", has: {Seats: 1, Storage: "2 GB", SSO: false}},
  {name: "Team", price: "$12", has: {Seats: 25, Storage: "1 TB", SSO: false}, best: true},
  {name: "Scale", price: "$29", has: {Seats: "Any", Storage: "5 TB", SSO: true}}
]
$/yearly = true
</a2ui>
`;var X=`\u5341\u4E94\u5206\u3067\u3067\u304D\u308B\u5915\u98DF\u3067\u3059\u3002
<a2ui>
root = Card(Column([Text("## \u89AA\u5B50\u4E3C"), Row([Badge("15\u5206", "info"), Badge("2\u4EBA\u5206"), Rating(4.5)]), parts, steps]))
parts = Facts({"\u9D8F\u3082\u3082\u8089": "200 g", "\u5375": "3\u500B", "\u7389\u306D\u304E": "1/2\u500B", "\u3060\u3057": "150 ml"})
steps = Steps([
  {title: "\u5207\u308B", text: "\u9D8F\u8089\u306F\u4E00\u53E3\u5927\u306B\u3001\u7389\u306D\u304E\u306F\u7E4A\u7DAD\u306B\u6CBF\u3063\u3066\u8584\u5207\u308A\u306B\u3057\u307E\u3059\u3002"},
  {title: "\u716E\u308B", text: "\u3060\u3057\u306B\u91A4\u6CB9\u3068\u307F\u308A\u3093\u3092\u52A0\u3048\u3001\u9D8F\u8089\u3068\u7389\u306D\u304E\u3092\u4E2D\u706B\u3067\u4E94\u5206\u716E\u307E\u3059\u3002"},
  {title: "\u3068\u3058\u308B", text: "\u6EB6\u304D\u5375\u3092\u4E8C\u56DE\u306B\u5206\u3051\u3066\u56DE\u3057\u5165\u308C\u3001\u534A\u719F\u3067\u706B\u3092\u6B62\u3081\u3066\u3054\u98EF\u306B\u306E\u305B\u307E\u3059\u3002"}
], 2)
</a2ui>
`;var Q=`Revenue is up 34% on the quarter, led by subscriptions.
<a2ui>
root = Column([head, stats, Card(chart), orders])
head = Row([Text("## Sales this quarter"), Badge("On target", "success")], "spaceBetween")
stats = Grid([revenue, customers, churn])
revenue = Stat("Revenue", "$248.6K", "+34.4%", trend=[52, 58, 55, 66, 71, 69, 83, 94])
customers = Stat("Customers", "3,182", "+214", trend=[21, 23, 26, 25, 27, 30, 29, 32])
churn = Stat("Churn", "1.8%", "-0.4 pt", trend=[26, 24, 25, 22, 23, 20, 19, 18], lowerIsBetter=true)
chart = Chart($/months, "area", "Monthly revenue", "USD")
$/months = [
  {month: "Apr", subscriptions: 38200, services: 17400},
  {month: "May", subscriptions: 44900, services: 22800},
  {month: "Jun", subscriptions: 42600, services: 19100},
  {month: "Jul", subscriptions: 53400, services: 21900},
  {month: "Aug", subscriptions: 51800, services: 27300},
  {month: "Sep", subscriptions: 68700, services: 25500}
]
orders = Table($/deals, ["deal", status, {key: "value", unit: "USD"}], _template($/deals, open))
status = {key: "status", tones: {Won: "success", Review: "warning", Demo: "info"}}
open = Button(Text("Open"), action=Event("openDeal", {deal: $deal}))
$/deals = [
  {deal: "Airline renewal", status: "Won", value: 42000},
  {deal: "Hospital rollout", status: "Review", value: 28500},
  {deal: "Library pilot", status: "Demo", value: 9800}
]
</a2ui>
`;var Z=`You spent $3,140 in May, which is $260 under your budget.
<a2ui>
root = Card(Column([Text("## Spending in May"), Chart($/spent, "pie", unit="USD"), Divider(), goals, tip]))
$/spent = [
  {category: "Rent", amount: 1450},
  {category: "Groceries", amount: 620},
  {category: "Eating out", amount: 430},
  {category: "Transport", amount: 360},
  {category: "Other", amount: 280}
]
goals = Column([Progress("Emergency fund", 72), Progress("Summer trip", 38)])
tip = Callout("Moving the **$260** to your trip would fund it a month sooner.", "success")
</a2ui>
`;var ee=`These four are free on your dates and near the old town.
<a2ui>
root = Column([Text("## Places to stay in Lisbon"), Carousel(_template($/stays, stay))])
stay = Card(Column([Badge($tag, $tone), Text(formatString("### \${name}")), Text($area, "caption"), Rating($stars), price]))
price = Row([Text(formatString("**\u20AC\${price}** a night")), Button(Text("Book"), "primary", Event("book", {stay: $name}))], "spaceBetween")
$/stays = [
  {name: "Tiled townhouse", area: "Alfama, 3 min to the tram", stars: 4.8, price: 142, tag: "Top rated", tone: "success"},
  {name: "Riverside loft", area: "Cais do Sodr\xE9, river view", stars: 4.5, price: 118, tag: "Two left", tone: "warning"},
  {name: "Garden guesthouse", area: "Gra\xE7a, quiet street", stars: 4.2, price: 86, tag: "Best value", tone: "info"},
  {name: "Rooftop studio", area: "Chiado, own terrace", stars: 4.6, price: 164, tag: "New", tone: "neutral"}
]
</a2ui>
`;var te=`Here are the last twelve sessions of a sample stock.
<a2ui>
root = Card(Column([head, Chart($/days, "candlestick", unit="USD"), facts]))
head = Stat("Sample stock", "$191.40", "+2.1%", "today")
$/days = [
  {day: "Jun 2", open: 172.1, high: 175.4, low: 170.8, close: 174.6},
  {day: "Jun 3", open: 174.6, high: 178.2, low: 173.9, close: 177.5},
  {day: "Jun 4", open: 177.5, high: 178.6, low: 173.1, close: 174.2},
  {day: "Jun 5", open: 174.2, high: 176.3, low: 171.5, close: 172.9},
  {day: "Jun 6", open: 172.9, high: 179.8, low: 172.2, close: 179.1},
  {day: "Jun 9", open: 179.1, high: 183.5, low: 178.4, close: 182.7},
  {day: "Jun 10", open: 182.7, high: 184.1, low: 179.3, close: 180.4},
  {day: "Jun 11", open: 180.4, high: 186.9, low: 179.9, close: 185.8},
  {day: "Jun 12", open: 185.8, high: 189.7, low: 184.6, close: 188.3},
  {day: "Jun 13", open: 188.3, high: 189.2, low: 183.8, close: 185.1},
  {day: "Jun 16", open: 185.1, high: 188.4, low: 183.2, close: 187.5},
  {day: "Jun 17", open: 187.5, high: 193.2, low: 186.7, close: 191.4}
]
facts = Grid([Facts({"Day's range": "186.70 \u2013 193.20", Volume: "4.2M"}), Facts({"Market cap": "$18.4B", "P/E": 24.6})])
</a2ui>
`;var re=`Four items are low or out of stock.
<a2ui>
root = Table($/items, ["item", status, "left", {key: "price", unit: "EUR"}], _template($/items, order), "Stock room", 5)
status = {key: "status", tones: {Good: "success", Low: "warning", Out: "danger"}}
order = Button(Text("Order"), action=Event("order", {item: $item}))
$/items = [
  {item: "Espresso beans", status: "Low", left: 4, price: 21.5},
  {item: "Oat milk", status: "Good", left: 48, price: 1.9},
  {item: "Paper cups", status: "Good", left: 1250, price: 0.08},
  {item: "Cocoa", status: "Out", left: 0, price: 9},
  {item: "Green tea", status: "Good", left: 22, price: 6.4},
  {item: "Cane sugar", status: "Low", left: 3, price: 2.2},
  {item: "Filter papers", status: "Good", left: 600, price: 0.04},
  {item: "Vanilla syrup", status: "Low", left: 2, price: 7.8},
  {item: "Whole milk", status: "Good", left: 36, price: 1.2}
]
</a2ui>
`;var ne=`You trained 52 hours in six weeks, and your pace improves with sleep.
<a2ui>
root = Card(Tabs([{title: "Hours", child: hours}, {title: "Sleep and pace", child: sleep}, {title: "Routes", child: routes}]))
hours = Chart($/weeks, "bar", "Hours a week", "h", true)
$/weeks = [
  {week: "W1", run: 3, bike: 2.5, swim: 1}, {week: "W2", run: 3.5, bike: 3, swim: 1.5},
  {week: "W3", run: 4, bike: 4, swim: 1.5}, {week: "W4", run: 2.5, bike: 3, swim: 1},
  {week: "W5", run: 4.5, bike: 4.5, swim: 1.5}, {week: "W6", run: 5, bike: 4, swim: 2}
]
sleep = Chart($/runs, "scatter", "Minutes a kilometre")
$/runs = [
  {sleep: 5.5, pace: 5.9}, {sleep: 6, pace: 5.8}, {sleep: 6.4, pace: 5.5}, {sleep: 6.9, pace: 5.6},
  {sleep: 7.2, pace: 5.3}, {sleep: 7.6, pace: 5.2}, {sleep: 8.1, pace: 5.25}, {sleep: 8.4, pace: 5}
]
routes = Chart([{route: "Canal loop", km: 84}, {route: "Forest trail", km: 61}, {route: "Track", km: 28}], "bar", "Distance", "km", horizontal=true)
</a2ui>
`;var mt=[{id:"sales",title:"Sales dashboard",request:"How are sales this quarter?",reply:Q},{id:"booking",title:"Booking form",request:"Book dinner for Friday",reply:G},{id:"incident",title:"Incident report",request:"Why is checkout slow?",reply:z},{id:"plans",title:"Plan comparison",request:"Which plan suits eight people?",reply:K},{id:"stock-room",title:"Stock room",request:"What do we need to reorder?",reply:re},{id:"recipe",title:"Recipe",request:"\u4ECA\u591C\u306E\u7C21\u5358\u306A\u732E\u7ACB\u306F\uFF1F",reply:X},{id:"parcel",title:"Parcel tracking",request:"Where is my order?",reply:Y},{id:"spending",title:"Spending",request:"Where did my money go in May?",reply:Z},{id:"stock",title:"Share price",request:"Chart the last two weeks",reply:te},{id:"stays",title:"Places to stay",request:"Find a room in Lisbon",reply:ee},{id:"training",title:"Training log",request:"How is my training going?",reply:ne},{id:"flight",title:"Boarding pass",request:"Check me in",reply:H},{id:"feedback",title:"Review form",request:"I want to leave a review",reply:V}];async function ht(n,e,t,r){let[i,s,a]=[0,0,performance.now()];for(;i<n.length;){if(await new Promise(requestAnimationFrame),t.aborted)return!1;let c=performance.now();s+=(c-a)/1e3*e()*3.3,a=c;let d=n.slice(i,Math.floor(s));d&&(i+=d.length,r(d,i))}return!0}export{he as a,We as b,De as c,je as d,Pe as e,Je as f,mt as g,ht as h};
