//! A Vulkan device, which runs one shader whose buffers are all in set 0. All that it makes lasts until the process ends.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString};
use std::mem::ManuallyDrop;

use ash::prelude::VkResult;
use ash::vk;

const PIXEL: vk::Rect2D =
    vk::Rect2D { offset: vk::Offset2D { x: 0, y: 0 }, extent: vk::Extent2D { width: 1, height: 1 } };
const TIMEOUT_NS: u64 = 60_000_000_000;

/// Several with one binding are an array, in their order.
pub struct Buffer {
    pub binding: u32,
    pub kind: vk::DescriptorType,
    pub words: Vec<u32>,
}

/// Which compute shader of a module to run.
pub struct Entry {
    pub name: CString,
    /// The id and the value of each specialization constant.
    pub constants: Vec<[u32; 2]>,
}

pub struct Gpu {
    _library: ManuallyDrop<ash::Entry>,
    pub device: ash::Device,
    queue_family: u32,
    /// A driver without a GPU can compile, and has no memory.
    host_memory: Option<usize>,
    pub name: String,
    pub subgroup_size: usize,
}

impl Gpu {
    /// Opens the first device that can compute. `VK_ICD_FILENAMES` chooses the driver.
    pub fn open() -> Result<Self, Box<dyn std::error::Error>> {
        // SAFETY: each Vulkan call gets live handles and descriptions that outlive it.
        unsafe {
            let library = ash::Entry::load()?;
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
            let instance = library
                .create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
            let computing = instance.enumerate_physical_devices()?.into_iter().find_map(|physical| {
                let families = instance.get_physical_device_queue_family_properties(physical);
                let family = families
                    .iter()
                    .position(|family| family.queue_flags.contains(vk::QueueFlags::COMPUTE))?;
                Some((physical, family as u32))
            });
            let (physical, queue_family) = computing.ok_or("no Vulkan device can compute")?;

            let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
            let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups);
            instance.get_physical_device_properties2(physical, &mut properties);
            let name = properties.properties.device_name_as_c_str()?.to_string_lossy().into_owned();
            let mappable = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
            let memory = instance.get_physical_device_memory_properties(physical);
            let host_memory =
                memory.memory_types.iter().position(|kind| kind.property_flags.contains(mappable));

            let queues = [vk::DeviceQueueCreateInfo::default()
                .queue_family_index(queue_family)
                .queue_priorities(&[1.0])];
            // Every feature that the device has, such as 16-bit storage and maximal reconvergence.
            let mut first = vk::PhysicalDeviceVulkan11Features::default();
            let mut second = vk::PhysicalDeviceVulkan12Features::default();
            let mut reconvergence = vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR::default();
            let mut third = vk::PhysicalDeviceVulkan13Features::default();
            let mut interlock = vk::PhysicalDeviceFragmentShaderInterlockFeaturesEXT::default();
            let mut features = vk::PhysicalDeviceFeatures2::default()
                .push_next(&mut first)
                .push_next(&mut second)
                .push_next(&mut third)
                .push_next(&mut interlock)
                .push_next(&mut reconvergence);
            instance.get_physical_device_features2(physical, &mut features);
            let wanted =
                [ash::khr::shader_maximal_reconvergence::NAME, ash::ext::fragment_shader_interlock::NAME];
            let offered = instance.enumerate_device_extension_properties(physical)?;
            let is_offered = |name: &&CStr| {
                offered.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
            };
            let extensions = Vec::from_iter(wanted.into_iter().filter(is_offered).map(CStr::as_ptr));
            let description = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_extension_names(&extensions);
            let device = instance.create_device(physical, &description.push_next(&mut features), None)?;
            let subgroup_size = subgroups.subgroup_size as usize;
            Ok(Self {
                _library: ManuallyDrop::new(library),
                device,
                queue_family,
                host_memory,
                name,
                subgroup_size,
            })
        }
    }

    /// Runs the shader in this many workgroups, and leaves what it wrote in the buffers. The SPIR-V must be valid.
    /// With a vertex shader, it is a pixel shader, and each group is a point.
    pub fn run(
        &self,
        spirv: &[u8],
        entry: &Entry,
        vertex: Option<&[u8]>,
        groups: u32,
        buffers: &mut [Buffer],
    ) -> VkResult<()> {
        let mut arrays: BTreeMap<u32, (vk::DescriptorType, Vec<vk::DescriptorBufferInfo>)> = BTreeMap::new();
        let mut mappings = Vec::new();
        for Buffer { binding, kind, words } in buffers.iter() {
            let (handle, mapped) = self.buffer(words, vk::BufferUsageFlags::empty())?;
            let whole = vk::DescriptorBufferInfo::default().buffer(handle).range(vk::WHOLE_SIZE);
            arrays.entry(*binding).or_insert((*kind, Vec::new())).1.push(whole);
            mappings.push(mapped);
        }
        let (layout, set) = self.descriptor_set(
            arrays.iter().map(|(&binding, (kind, all))| (binding, *kind, all.len() as u32)),
        )?;
        let layout = self.pipeline_layout(&[layout])?;
        let writes = Vec::from_iter(arrays.iter().map(|(&binding, (kind, elements))| {
            vk::WriteDescriptorSet::default()
                .dst_set(set)
                .dst_binding(binding)
                .descriptor_type(*kind)
                .buffer_info(elements)
        }));
        let (point, pipeline) = match vertex {
            Some(vertex) => (vk::PipelineBindPoint::GRAPHICS, self.point_pipeline(vertex, spirv, layout)?),
            None => (vk::PipelineBindPoint::COMPUTE, self.compute_pipeline(spirv, entry, layout)?),
        };
        let device = &self.device;
        // SAFETY: as in `open`; each mapping spans its buffer's words, and is read only once the device is done.
        unsafe {
            device.update_descriptor_sets(&writes, &[]);
            self.submit(|commands| {
                device.cmd_bind_pipeline(commands, point, pipeline);
                device.cmd_bind_descriptor_sets(commands, point, layout, 0, &[set], &[]);
                if vertex.is_some() {
                    device.cmd_begin_rendering(
                        commands,
                        &vk::RenderingInfo::default().render_area(PIXEL).layer_count(1),
                    );
                    device.cmd_draw(commands, groups, 1, 0, 0);
                    device.cmd_end_rendering(commands);
                } else {
                    device.cmd_dispatch(commands, groups, 1, 1);
                }
                Ok(())
            })?;
            for (Buffer { words, .. }, mapped) in buffers.iter_mut().zip(mappings) {
                mapped.copy_to(words.as_mut_ptr(), words.len());
            }
        }
        Ok(())
    }

    /// A buffer that holds these numbers, and their address on the host. It serves as a uniform or a storage buffer too.
    pub fn buffer<T: Copy>(
        &self,
        numbers: &[T],
        usage: vk::BufferUsageFlags,
    ) -> VkResult<(vk::Buffer, *mut T)> {
        let (device, size) = (&self.device, size_of_val(numbers) as u64);
        let usage = usage | vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::UNIFORM_BUFFER;
        // SAFETY: as in `open`; the mapping spans the numbers.
        unsafe {
            let buffer =
                device.create_buffer(&vk::BufferCreateInfo::default().size(size).usage(usage), None)?;
            let kind = self.host_memory.ok_or(vk::Result::ERROR_MEMORY_MAP_FAILED)?;
            let allocation = vk::MemoryAllocateInfo::default().memory_type_index(kind as u32);
            let memory = device.allocate_memory(
                &allocation.allocation_size(device.get_buffer_memory_requirements(buffer).size),
                None,
            )?;
            device.bind_buffer_memory(buffer, memory, 0)?;
            let mapped = device.map_memory(memory, 0, size, vk::MemoryMapFlags::empty())?.cast::<T>();
            mapped.copy_from(numbers.as_ptr(), numbers.len());
            Ok((buffer, mapped))
        }
    }

    /// The layout of a set with these bindings, each with its kind and its count.
    pub fn set_layout(
        &self,
        bindings: &[(u32, vk::DescriptorType, u32)],
    ) -> VkResult<vk::DescriptorSetLayout> {
        let bindings = Vec::from_iter(bindings.iter().map(|&(binding, ty, count)| {
            let layout = vk::DescriptorSetLayoutBinding::default()
                .binding(binding)
                .stage_flags(vk::ShaderStageFlags::ALL);
            layout.descriptor_type(ty).descriptor_count(count)
        }));
        let description = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: as in `open`.
        unsafe { self.device.create_descriptor_set_layout(&description, None) }
    }

    /// A set with these bindings, and its [layout](Self::set_layout).
    pub fn descriptor_set(
        &self,
        bindings: impl Iterator<Item = (u32, vk::DescriptorType, u32)>,
    ) -> VkResult<(vk::DescriptorSetLayout, vk::DescriptorSet)> {
        let bindings = Vec::from_iter(bindings);
        let layouts = [self.set_layout(&bindings)?];
        let sizes = Vec::from_iter(
            bindings.iter().map(|&(_, ty, descriptor_count)| vk::DescriptorPoolSize { ty, descriptor_count }),
        );
        let device = &self.device;
        // SAFETY: as in `open`.
        unsafe {
            let pool = device.create_descriptor_pool(
                &vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes),
                None,
            )?;
            let sets = device.allocate_descriptor_sets(
                &vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts),
            )?;
            Ok((layouts[0], sets[0]))
        }
    }

    pub fn pipeline_layout(&self, sets: &[vk::DescriptorSetLayout]) -> VkResult<vk::PipelineLayout> {
        // SAFETY: as in `open`.
        unsafe {
            self.device
                .create_pipeline_layout(&vk::PipelineLayoutCreateInfo::default().set_layouts(sets), None)
        }
    }

    pub fn stage(
        &self,
        stage: vk::ShaderStageFlags,
        spirv: &[u8],
    ) -> VkResult<vk::PipelineShaderStageCreateInfo<'static>> {
        let code = ash::util::read_spv(&mut std::io::Cursor::new(spirv))
            .map_err(|_| vk::Result::ERROR_INVALID_SHADER_NV)?;
        // SAFETY: as in `open`.
        let shader = unsafe {
            self.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None)?
        };
        Ok(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(shader).name(c"main"))
    }

    pub fn compute_pipeline(
        &self,
        spirv: &[u8],
        entry: &Entry,
        layout: vk::PipelineLayout,
    ) -> VkResult<vk::Pipeline> {
        let place = |(index, &[constant_id, _]): (u32, &[u32; 2])| vk::SpecializationMapEntry {
            constant_id,
            offset: 4 * index,
            size: 4,
        };
        let places = Vec::from_iter((0..).zip(&entry.constants).map(place));
        let values = Vec::from_iter(entry.constants.iter().flat_map(|[_, value]| value.to_ne_bytes()));
        let constants = vk::SpecializationInfo::default().map_entries(&places).data(&values);
        let description = vk::ComputePipelineCreateInfo::default()
            .stage(
                self.stage(vk::ShaderStageFlags::COMPUTE, spirv)?
                    .name(&entry.name)
                    .specialization_info(&constants),
            )
            .layout(layout);
        // SAFETY: as in `open`.
        let pipelines =
            unsafe { self.device.create_compute_pipelines(vk::PipelineCache::null(), &[description], None) };
        Ok(pipelines.map_err(|error| error.1)?[0])
    }

    /// Draws points into a target of one pixel, with no attachment.
    fn point_pipeline(
        &self,
        vertex: &[u8],
        pixel: &[u8],
        layout: vk::PipelineLayout,
    ) -> VkResult<vk::Pipeline> {
        let stages = [
            self.stage(vk::ShaderStageFlags::VERTEX, vertex)?,
            self.stage(vk::ShaderStageFlags::FRAGMENT, pixel)?,
        ];
        let (input, points, mut target) =
            (Default::default(), Default::default(), vk::PipelineRenderingCreateInfo::default());
        let description = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&points);
        self.graphics_pipeline(description.layout(layout).push_next(&mut target), [1, 1])
    }

    /// Completes a description for targets of this size, with one sample and no culling.
    pub fn graphics_pipeline(
        &self,
        description: vk::GraphicsPipelineCreateInfo,
        [width, height]: [u32; 2],
    ) -> VkResult<vk::Pipeline> {
        let viewports = [vk::Viewport::default().width(width as f32).height(height as f32).max_depth(1.0)];
        let scissors = [vk::Extent2D { width, height }.into()];
        let viewport =
            vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let description =
            description.viewport_state(&viewport).rasterization_state(&raster).multisample_state(&samples);
        // SAFETY: as in `open`.
        let pipelines =
            unsafe { self.device.create_graphics_pipelines(vk::PipelineCache::null(), &[description], None) };
        Ok(pipelines.map_err(|error| error.1)?[0])
    }

    /// Runs the commands, and waits until the host can read what they wrote.
    pub fn submit(&self, record: impl FnOnce(vk::CommandBuffer) -> VkResult<()>) -> VkResult<()> {
        let device = &self.device;
        // SAFETY: as in `open`.
        unsafe {
            let pool = device.create_command_pool(
                &vk::CommandPoolCreateInfo::default().queue_family_index(self.queue_family),
                None,
            )?;
            let commands = device.allocate_command_buffers(
                &vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1),
            )?;
            device.begin_command_buffer(commands[0], &vk::CommandBufferBeginInfo::default())?;
            record(commands[0])?;
            let written = [vk::MemoryBarrier::default()
                .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
                .dst_access_mask(vk::AccessFlags::HOST_READ)];
            let (from, to) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::PipelineStageFlags::HOST);
            device.cmd_pipeline_barrier(
                commands[0],
                from,
                to,
                vk::DependencyFlags::empty(),
                &written,
                &[],
                &[],
            );
            device.end_command_buffer(commands[0])?;
            let fence = device.create_fence(&vk::FenceCreateInfo::default(), None)?;
            let queue = device.get_device_queue(self.queue_family, 0);
            device.queue_submit(queue, &[vk::SubmitInfo::default().command_buffers(&commands)], fence)?;
            device.wait_for_fences(&[fence], true, TIMEOUT_NS)
        }
    }
}
