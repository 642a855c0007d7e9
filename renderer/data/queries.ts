import {
  keepPreviousData,
  skipToken,
  useInfiniteQuery,
  useQuery,
  useQueryClient,
  type InfiniteData,
} from '@tanstack/react-query';
import { useMemo } from 'react';
import type { DesktopInfo } from '../../shared/contract/ipc.ts';
import type { Page } from '../../shared/contract/route.ts';
import type { InputOf, OutputOf, ResourceName, RouteName } from '../../shared/contract/routes.ts';
import { callRoute, request } from './bridge.ts';
import { useWorkspaceId } from './place.ts';

type ListName = { [Name in RouteName]: OutputOf<Name> extends Page<unknown> ? Name : never }[RouteName];
type ItemOf<Name extends ListName> = OutputOf<Name> extends Page<infer Item> ? Item : never;

export function resourceOf(name: RouteName): ResourceName {
  return name.split('.')[0] as ResourceName;
}

/** The live answer of a route; undefined until it first arrives. With no input, nothing is asked. */
export function useRoute<Name extends RouteName>(
  name: Name,
  input: InputOf<Name> | undefined,
): OutputOf<Name> | undefined {
  const workspaceId = useWorkspaceId();
  return useQuery<unknown>({
    queryKey: [resourceOf(name), name, workspaceId, input],
    queryFn: input ? () => callRoute(name, input, workspaceId) : skipToken,
    placeholderData: keepPreviousData,
  }).data as OutputOf<Name> | undefined;
}

function fetchPage<Name extends ListName>(
  name: Name,
  input: object,
  workspaceId: string | null,
  cursor: string | null,
): Promise<Page<ItemOf<Name>>> {
  const paged = { ...input, ...(cursor !== null && { cursor }) };
  return request('route', { name, input: paged, workspaceId }) as Promise<Page<ItemOf<Name>>>;
}

export async function fetchAll<Name extends ListName>(
  name: Name,
  input: object,
  workspaceId: string | null,
): Promise<ItemOf<Name>[]> {
  let page = await fetchPage(name, input, workspaceId, null);
  const items = page.data;
  while (page.nextCursor !== null) {
    page = await fetchPage(name, input, workspaceId, page.nextCursor);
    items.push(...page.data);
  }
  return items;
}

/** Every item of a list that is short enough to hold whole. */
export function useList<Name extends ListName>(
  name: Name,
  input?: InputOf<Name>,
): ItemOf<Name>[] | undefined {
  const workspaceId = useWorkspaceId();
  return useQuery({
    queryKey: [resourceOf(name), name, workspaceId, input, 'all'],
    queryFn: () => fetchAll(name, input ?? {}, workspaceId),
  }).data;
}

interface Pages<Item> {
  items: Item[] | undefined;
  loadMore: () => void;
  /** Drops every page but the first. */
  rewind: () => void;
}

/** A long list, read a page at a time. While `live` is false it is not refreshed, so its rows do not move. */
export function usePages<Name extends ListName>(
  name: Name,
  input: InputOf<Name>,
  live = true,
): Pages<ItemOf<Name>> {
  const workspaceId = useWorkspaceId();
  const cache = useQueryClient();
  const queryKey = [resourceOf(name), name, workspaceId, input, 'pages'];
  const query = useInfiniteQuery({
    queryKey,
    queryFn: ({ pageParam }) => fetchPage(name, input, workspaceId, pageParam),
    initialPageParam: null as string | null,
    getNextPageParam: (page) => page.nextCursor,
    placeholderData: keepPreviousData,
    enabled: live,
    gcTime: 0,
  });
  return {
    items: useMemo(() => query.data?.pages.flatMap((page) => page.data), [query.data]),
    loadMore: () => {
      if (query.hasNextPage && !query.isFetching) void query.fetchNextPage();
    },
    rewind: () => {
      cache.setQueryData<InfiniteData<unknown>>(
        queryKey,
        (held) => held && { pages: held.pages.slice(0, 1), pageParams: [null] },
      );
    },
  };
}

/** Changes an item in the pages that are held, since a list that is not live would go on showing the old one. */
export function usePatchItem<Name extends ListName>(
  name: Name,
): (id: string, patch: Partial<ItemOf<Name>>) => void {
  const cache = useQueryClient();
  return (id, patch) =>
    void cache.setQueriesData<InfiniteData<Page<{ id: string }>>>(
      { queryKey: [resourceOf(name), name], predicate: ({ queryKey }) => queryKey.at(-1) === 'pages' },
      (held) =>
        held && {
          ...held,
          pages: held.pages.map((page) => ({
            ...page,
            data: page.data.map((item) => (item.id === id ? { ...item, ...patch } : item)),
          })),
        },
      // The rest of the list is still to be read again when it is next live.
      { updatedAt: 0 },
    );
}

export function useDesktopInfo(): DesktopInfo | undefined {
  return useQuery({ queryKey: ['desktop'], queryFn: () => request('desktopInfo') }).data;
}
