import type { PromptFields } from '../../shared/contract/prompts.ts';

export const samplePrompts: PromptFields[] = [
  {
    name: 'create_quote_for_customer',
    description: 'Sample: price a job for a customer of the field-service API.',
    arguments: [
      {
        name: 'customer',
        description: "The customer's name, such as Harbor Street Bakery.",
        required: false,
      },
      { name: 'work', description: 'What needs doing.', required: false },
    ],
    content: [
      'Create a quote in the sample field-service API.',
      'Customer: {{customer}}\nWork: {{work}}',
      'Ask me for whichever of those is blank. Find the customer with list_accounts. Use find_operations to look up the price list, and build the line items from it. Then call create_quote, which I may have to approve in Nova, and tell me the total.',
    ].join('\n\n'),
  },
  {
    name: 'schedule_work_order',
    description: 'Sample: book a crew for a job in the field-service API.',
    arguments: [
      { name: 'customer', description: "The customer's name, such as Lantern Hill Hotel.", required: false },
      { name: 'when', description: 'The day and time that they prefer.', required: false },
    ],
    content: [
      'Schedule a work order in the sample field-service API.',
      'Customer: {{customer}}\nWhen: {{when}}',
      'Ask me for whichever of those is blank. Find the customer with list_accounts. Use find_operations to list their unscheduled work orders and the crews, and pick a crew whose trade fits. Then call schedule_work_order, which I may have to approve in Nova, and tell me who comes when.',
    ].join('\n\n'),
  },
];
