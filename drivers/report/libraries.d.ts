// The globals of the embedded libraries, as far as script.js uses them.
declare function vegaEmbed(place: HTMLElement, spec: object, options: object): Promise<unknown>;
declare const Viz: { instance(): Promise<{ renderSVGElement(dot: string): SVGSVGElement }> };
