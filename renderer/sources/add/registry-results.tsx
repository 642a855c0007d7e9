import type { ReactNode } from 'react';
import type { RegistryServer } from '../../../shared/contract/registry.ts';
import { Button } from '../../ui/button.tsx';
import { Row, Rows } from '../../ui/layout.tsx';
import { Visible } from '../../ui/visible.tsx';
import { sourceFromRegistry, type NewSource } from './new-source.ts';

export function RegistryResults({
  servers,
  onChoose,
}: {
  servers: RegistryServer[] | undefined;
  onChoose: (source: NewSource) => void;
}): ReactNode {
  return (
    <Rows empty="The registry has nothing by that name.">
      {servers?.map((server) => (
        <Row
          key={server.name}
          title={<Visible text={server.title || server.name} />}
          detail={
            <span className="stack tight">
              <Visible text={server.description} shape="block" />
              <code>
                <Visible text={`${server.name} ${server.version}`} />
              </code>
              <span className="cluster wrap">
                {server.options.length === 0 && <em>It comes in no form that Nova can run.</em>}
                {server.options.map((option, index) => (
                  <Button key={index} onClick={() => onChoose(sourceFromRegistry(server, option))}>
                    {option.label}
                  </Button>
                ))}
              </span>
            </span>
          }
        />
      ))}
    </Rows>
  );
}
