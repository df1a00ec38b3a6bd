// Usage: node client.mjs (1 | legacy | auto) (LAUNCHER | URL). Prints what the client saw, as JSON.
const [mode, target] = process.argv.slice(2);
const load = async (...modules) => Object.assign({}, ...(await Promise.all(modules.map((name) => import(name)))));
const { Client, StdioClientTransport, StreamableHTTPClientTransport } = await (mode === '1'
  ? load(...['index', 'stdio', 'streamableHttp'].map((name) => `@modelcontextprotocol/sdk/client/${name}.js`))
  : load('@modelcontextprotocol/client', '@modelcontextprotocol/client/stdio'));

const client = new Client({ name: 'interop', version: '1' }, mode === 'auto' ? { versionNegotiation: { mode } } : {});
const errors = [];
client.onerror = (error) => errors.push(error.message);
await client.connect(
  target.startsWith('http://')
    ? new StreamableHTTPClientTransport(new URL(target), {
        requestInit: { headers: { Authorization: `Bearer ${process.env.TOKEN}` } },
      })
    : new StdioClientTransport({ command: target, env: process.env, stderr: 'ignore' }),
);

const find = (filter) => client.callTool({ name: 'find', arguments: { database: 'depot', collection: 'parts', filter } });
const seen = {
  server: client.getServerVersion().name,
  modern: client.getNegotiatedProtocolVersion?.() === '2026-07-28',
  tools: (await client.listTools()).tools.map((tool) => tool.name),
  label: JSON.parse((await find({ code: 5 })).content[0].text).documents[0].label,
  refused: (await find({ cost: 7 })).isError,
  resources: (await client.listResources()).resources.length,
  templates: (await client.listResourceTemplates()).resourceTemplates.length,
  fields: JSON.parse((await client.readResource({ uri: 'mongodb://collection/depot/parts' })).contents[0].text).readableFields,
  errors: [...errors],
};
await client.close();
console.log(JSON.stringify(seen));
