// Usage: node serve.js [BROKER_URL [PORT]]
// For work on the console: serves the sources, bundled anew at each reload, in front of a broker.
// In front of a gateway, open /console.

import { createServer, request as forward } from 'node:http';
import { basename, extname } from 'node:path';
import { bundle } from './bundle.js';

const [broker = 'http://127.0.0.1:6632', port = '6633'] = process.argv.slice(2);
const types = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.woff2': 'font/woff2',
  '.txt': 'text/plain',
};
let files = new Map();

function proxy(request, response) {
  const { method, headers, url: path } = request;
  const upstream = forward(broker, { method, headers, path }, (reply) =>
    reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
  );
  upstream.on('error', () => response.destroy());
  request.pipe(upstream);
}

createServer(async (request, response) => {
  const [path] = request.url.split('?');
  const page = { '/': 'index.html', '/console': 'gateway.html' }[path];
  if (!page && !path.startsWith('/assets/')) return proxy(request, response);
  try {
    if (page) files = await bundle();
    const name = page ?? basename(path);
    const headers = { 'Content-Type': types[extname(name)] ?? types['.txt'] };
    response.writeHead(files.has(name) ? 200 : 404, headers).end(files.get(name));
  } catch (error) {
    response.writeHead(500, { 'Content-Type': types['.txt'] }).end(error.message);
  }
}).listen(Number(port), '127.0.0.1', () => console.log(`http://127.0.0.1:${port}/`));
