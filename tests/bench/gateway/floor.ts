/** The least that anything between a client and a server can cost: it copies bytes and reads none. */
import { Agent, createServer, request as forward } from 'node:http';
import type { AddressInfo } from 'node:net';

const { hostname, port } = new URL(process.argv[2]!);
const agent = new Agent({ keepAlive: true });

const server = createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
  const { method, url: path, headers } = request;
  request.pipe(
    forward({ hostname, port, method, path, headers, agent }, (answer) => {
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers));
    }),
  );
});
server.listen(0, '127.0.0.1', () =>
  console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}`),
);
