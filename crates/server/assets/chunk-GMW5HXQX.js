var i=[["path",{d:"m18 16 4-4-4-4"}],["path",{d:"m6 8-4 4 4 4"}],["path",{d:"m14.5 4-5 16"}]];var n=[["path",{d:"M20.985 12.486a9 9 0 1 1-9.473-9.472c.405-.022.617.46.402.803a6 6 0 0 0 8.268 8.268c.344-.215.825-.004.803.401"}]];var c=[["path",{d:"M5 5a2 2 0 0 1 3.008-1.728l11.997 6.998a2 2 0 0 1 .003 3.458l-12 7A2 2 0 0 1 5 19z"}]];var d=[["path",{d:"M12 3H5a2 2 0 0 0-2 2v14a2 2 0 0 0 2 2h14a2 2 0 0 0 2-2v-7"}],["path",{d:"M18.375 2.625a1 1 0 0 1 3 3l-9.013 9.014a2 2 0 0 1-.853.505l-2.873.84a.5.5 0 0 1-.62-.62l.84-2.873a2 2 0 0 1 .506-.852z"}]];var C=[["rect",{width:"18",height:"18",x:"3",y:"3",rx:"2"}]];var h=[["circle",{cx:"12",cy:"12",r:"4"}],["path",{d:"M12 2v2"}],["path",{d:"M12 20v2"}],["path",{d:"m4.93 4.93 1.41 1.41"}],["path",{d:"m17.66 17.66 1.41 1.41"}],["path",{d:"M2 12h2"}],["path",{d:"M20 12h2"}],["path",{d:"m6.34 17.66-1.41 1.41"}],["path",{d:"m19.07 4.93-1.41 1.41"}]];var S=[["path",{d:"m5 12 7-7 7 7"}],["path",{d:"M12 19V5"}]];var g=[["rect",{width:"20",height:"14",x:"2",y:"3",rx:"2"}],["line",{x1:"8",x2:"16",y1:"21",y2:"21"}],["line",{x1:"12",x2:"12",y1:"17",y2:"21"}]];var P=[["path",{d:"M14 4.1 12 6"}],["path",{d:"m5.1 8-2.9-.8"}],["path",{d:"m6 12-1.9 2"}],["path",{d:"M7.2 2.2 8 5.1"}],["path",{d:"M9.037 9.69a.498.498 0 0 1 .653-.653l11 4.5a.5.5 0 0 1-.074.949l-4.349 1.041a1 1 0 0 0-.74.739l-1.04 4.35a.5.5 0 0 1-.95.074z"}]];var k=[["rect",{x:"6",y:"2",width:"12",height:"20",rx:"2",ry:"2"}],["path",{d:"M12 18h.01"}]];var w=[["path",{d:"M14.7 6.3a1 1 0 0 0 0 1.4l1.6 1.6a1 1 0 0 0 1.4 0l3.106-3.105c.32-.322.863-.22.983.218a6 6 0 0 1-8.259 7.057l-7.91 7.91a1 1 0 0 1-2.999-3l7.91-7.91a6 6 0 0 1 7.057-8.259c.438.12.54.662.219.984z"}]];import{drawIcon as m,h as t}from"./weft.js";function Z(e,o,f){let a=t("button",{class:"button",type:"button"},o?m(o):"",t("span",{},e));return a.addEventListener("click",f),a}function J(e,o,f){let s=t("button",{class:"button bare",type:"button","aria-label":e,title:e},...o.map(m));return s.addEventListener("click",f),s}function Q(e,o,f){let a=t("select",{"aria-label":e},...o.map(([s,r])=>t("option",{value:s},r)));return a.addEventListener("change",()=>f(a.value)),a}function Y(e,o,f){let a=new Map(o.map(({value:r,label:l,icon:u})=>{let p=t("input",{type:"radio",name:e,value:r,"aria-label":u&&l}),x=t("small");return p.addEventListener("change",()=>f(r)),[r,{input:p,note:x,element:t("label",{title:u&&l},p,u?m(u):l,x)}]})),s=[...a.values()].map(({element:r})=>r);return{element:t("div",{class:"segments",role:"radiogroup","aria-label":e},...s),set(r){for(let[l,{input:u}]of a)u.checked=l===r},note(r,l){a.get(r)?.note.replaceChildren(l)}}}function j(e){return t("p",{class:"notice",role:"alert"},e)}export{S as a,i as b,n as c,g as d,P as e,c as f,k as g,d as h,C as i,h as j,w as k,Z as l,J as m,Q as n,Y as o,j as p};
/*! Bundled license information:

lucide/dist/esm/icons/code-xml.mjs:
lucide/dist/esm/icons/moon.mjs:
lucide/dist/esm/icons/play.mjs:
lucide/dist/esm/icons/square-pen.mjs:
lucide/dist/esm/icons/square.mjs:
lucide/dist/esm/icons/sun.mjs:
lucide/dist/esm/icons/arrow-up.mjs:
lucide/dist/esm/icons/monitor.mjs:
lucide/dist/esm/icons/mouse-pointer-click.mjs:
lucide/dist/esm/icons/smartphone.mjs:
lucide/dist/esm/icons/wrench.mjs:
lucide/dist/esm/lucide.mjs:
  (**
   * @license lucide v1.91.0 - ISC
   *
   * This source code is licensed under the ISC license.
   * See the LICENSE file in the root directory of this source tree.
   *)
*/
