import { contextBridge, ipcRenderer } from 'electron';
import { REQUEST_CHANNEL, type NovaBridge } from '../shared/contract/ipc.ts';

const bridge: NovaBridge = {
  request: (channel, ...args) => ipcRenderer.invoke(REQUEST_CHANNEL, channel, ...args),
  on(channel, listener) {
    // The event itself stays here: through it a page could reach ipcRenderer.
    const forward = (_event: unknown, payload: Parameters<typeof listener>[0]): void => listener(payload);
    ipcRenderer.on(channel, forward);
    return () => void ipcRenderer.off(channel, forward);
  },
};

contextBridge.exposeInMainWorld('nova', bridge);
