/** The suite starts this once for each scenario. It hands the scenario to the test, where the connector is loaded already. */
const [driverUrl, serverUrl] = process.argv.slice(2);
const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? '{}');
const response = await fetch(driverUrl!, { method: 'POST', body: JSON.stringify({ serverUrl, ...context }) });
console.error(await response.text());
process.exitCode = response.ok ? 0 : 1;
