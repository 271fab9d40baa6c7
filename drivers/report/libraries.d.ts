// The globals of the embedded libraries, as far as the scripts use them.
declare const vega: {
  parse(spec: object): object;
  View: new (runtime: object, options: object) => { toSVG(): Promise<string>; finalize(): void };
  textMetrics: { width(style: { font?: string; fontSize?: number }, text: string): number };
};
declare const vegaLite: { compile(spec: object, options: object): { spec: object } };
declare const Viz: { instance(): Promise<{ renderString(dot: string, options: object): string }> };
