// What page.js uses and TypeScript's library does not declare.
declare function createWarpglass(settings: object): Promise<object>;
declare class DecompressionStream {
  constructor(format: string);
  readable: ReadableStream;
  writable: WritableStream;
}
