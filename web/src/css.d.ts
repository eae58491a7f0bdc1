/** The build turns a style sheet under `src/` into its minified text. */
declare module "*.css" {
  const text: string;
  export default text;
}
