// html/ needs no build.
export default {
  build: { rolldownOptions: { input: ["react/index.html", "angular/index.html", "lit/index.html"] } },
};
